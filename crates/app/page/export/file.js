// The name of the file that a table is exported to.

import { Checkbox, h, TextField } from "../common/ui.js";
import { t } from "./texts.js";

/** @typedef {{ file: string, isDated: boolean }} FileChoice */

const EXTENSION = /\.(xlsx|csv|json)$/i;

/** The name that the user has typed, without its extension. @param {FileChoice} choice */
export const stemOf = ({ file }) => file.trim().replace(EXTENSION, "");

/** The name as a script has it. With no extension typed, it is a workbook's. @param {FileChoice} choice */
export function fileOf(choice) {
  const extension = choice.file.trim().match(EXTENSION)?.[0] ?? ".xlsx";
  return `${stemOf(choice)}${choice.isDated ? "-{{today}}" : ""}${extension}`;
}

/** @param {{ choice: FileChoice, change: (part: Partial<FileChoice>) => unknown }} props */
export function FileFields({ choice: { file, isDated }, change }) {
  return [
    h(TextField, {
      label: t("The file's name"),
      value: file,
      required: true,
      hint: t("It is an Excel workbook, unless you end the name with .csv."),
      onChange: (file) => change({ file }),
    }),
    h(Checkbox, {
      label: t("Add the date to the name, so that each day has its own file"),
      checked: isDated,
      onChange: (isDated) => change({ isDated }),
    }),
  ];
}
