/** The bundler replaces this with the `version` in package.json. */
declare const METAFACTOR_VERSION: string;

export const releaseVersion = METAFACTOR_VERSION;
