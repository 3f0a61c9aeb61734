import { listServiceNames } from "@metafactor/stack";
import { Argument, type Command } from "commander";
import { servicesDirectory } from "../threads/entries";

export function configureCommand(command: Command): void {
  command
    .addArgument(new Argument("<name>", "The service").choices(listServiceNames(servicesDirectory)))
    .addHelpText(
      "after",
      "\nIt is configured by METAFACTOR_ variables, which docs/services.md lists.\n\nExample:\n  METAFACTOR_TOKEN_FILE=worker.token METAFACTOR_GATEWAY=localhost metafactor service factor",
    )
    .action(async (name: string) => {
      await import(new URL(`${name}.js`, servicesDirectory).href);
    });
}
