// The package has no type declarations. These cover the calls in xlsx-metadata.ts.
declare module "saxen" {
  type Attributes = Partial<Record<string, string>>;
  type Decode = (text: string) => string;

  export class Parser {
    on(
      event: "openTag",
      handle: (name: string, getAttributes: () => Attributes, decodeEntities: Decode) => void,
    ): this;
    on(event: "closeTag" | "text", handle: (nameOrText: string) => void): this;
    /** Throws at malformed XML, unless there is an `error` handler. */
    parse(xml: string): void;
  }
}
