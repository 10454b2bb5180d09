import { translator } from "../common/ui.js";

export const t = translator({
  "Take a table out of an app": "从应用里导出表格",
  "Point at a table once. Deskhand then writes all its rows to a file, whenever you want.":
    "用鼠标指一次表格，以后 Deskhand 随时都能把它的每一行存成文件。",
  "Where is the table?": "表格在哪里？",
  "The file's name": "文件名",
  "It is an Excel workbook, unless you end the name with .csv.":
    "默认存为 Excel 工作簿。需要 CSV 文件时，请在名字后面加上 .csv。",
  "Add the date to the name, so that each day has its own file": "在文件名后面加上日期，每天一个文件",
  "Point at the table": "去指出表格",
  "Waiting for you to point at the table in your app.": "请到应用里用鼠标指出表格。",
  Cancel: "取消",
  "How it goes": "怎么做",
  "Have your app show the table, with all the rows that you want.":
    "先让应用显示出这张表格，包含你需要的所有行。",
  "Choose the app here, name the file, and press Point at the table.":
    "在这里选好应用，填上文件名，点“去指出表格”。",
  "Rest the mouse on any row. Do not click, but press": "把鼠标停在任意一行上。不要点击，直接按",
  "You get a script of that name. Run it now, or schedule it.":
    "你会得到一个同名的脚本，可以立即导出，也可以定时运行。",
  "If you must first click your way to the table, record that, and add the step Export a table to the script.":
    "如果要先点几下才能看到表格，请把这几下录制下来，再给脚本添加“导出表格”这一步。",
});
