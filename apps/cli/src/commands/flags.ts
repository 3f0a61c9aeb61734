import { type Command, InvalidArgumentError, Option } from "commander";
import { z } from "zod";

/** Adds a flag for each key of `schema`, with its description, default and validation. */
export function addFlags(command: Command, schema: z.ZodObject): void {
  for (const [key, field] of Object.entries<z.ZodType>(schema.shape)) {
    const flag = `--${key.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`)}`;
    const type = unwrapSchema(field);
    const { success: optional, data: defaultValue } = field.safeParse(undefined);
    const description = (
      field.description ??
      z.globalRegistry.get(type)?.description ??
      ""
    ).replace(/\.$/, "");
    if (type instanceof z.ZodBoolean) {
      command.option(flag, description);
      continue;
    }
    const defaultText =
      defaultValue === undefined ? "" : ` (default: ${JSON.stringify(defaultValue)})`;
    // List the choices in the description: beside the flag, they would widen the help's first
    // column.
    const choices = type instanceof z.ZodEnum ? `: ${type.options.join(", ")}` : "";
    const option = new Option(
      `${flag} <${getPlaceholder(type)}>`,
      description + choices + defaultText,
    );
    option.makeOptionMandatory(!optional).argParser((text) => {
      const { data, error } = field.safeParse(parseFlagValue(type, text));
      if (error) throw new InvalidArgumentError(`${error.issues[0].message}.`);
      return data;
    });
    command.addOption(option);
  }
}

function unwrapSchema(field: z.core.$ZodType): z.core.$ZodType {
  const wrapped = field instanceof z.ZodOptional || field instanceof z.ZodDefault;
  return wrapped ? unwrapSchema(field.unwrap()) : field;
}

function getPlaceholder(type: z.core.$ZodType): string {
  if (type instanceof z.ZodCustom) return "file";
  if (type instanceof z.ZodTuple) return "a,b";
  if (type instanceof z.ZodArray) return "list";
  return type instanceof z.ZodNumber ? "number" : "name";
}

function parseFlagValue(type: z.core.$ZodType, text: string): unknown {
  const parts = text.split(",").map((part) => part.trim());
  if (type instanceof z.ZodArray) return parts.map((part) => parseFlagValue(type.element, part));
  if (type instanceof z.ZodTuple) {
    const { items } = type.def;
    return parts.map((part, index) => parseFlagValue(items[index] ?? items[0], part));
  }
  return type instanceof z.ZodNumber && text.trim() !== "" ? Number(text) : text;
}
