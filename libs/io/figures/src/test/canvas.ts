import { parseHTML } from "linkedom";

export const testCanvas = { document: parseHTML("<html></html>").document };

export const getTextContents = (figure, selector = "text") =>
  [...figure.querySelectorAll(selector)].map((element) => element.textContent);
