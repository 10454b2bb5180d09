import { translator } from "../common/ui.js";

export const t = translator({
  "You last ran {script} on “{file}”.": "上次你用“{script}”录入了“{file}”。",
  "See how it stands": "查看录入情况",
  "The example was stopped. You can run it again.": "示例已停止，可以重新运行。",
  "Record my own job": "录制我自己的工作",
  "The form now holds all {count} rows. Your own app works the same way.":
    "{count} 行都已录入表单。换成你自己的应用，也是一样的做法。",
  "The example did not run to its end": "示例没有运行完",
  "It needs Edge, Chrome or Chromium, and that window must stay open. Recording your own app needs no browser.":
    "示例需要 Edge、Chrome 或 Chromium，运行时请不要关闭它的窗口。录制你自己的应用不需要浏览器。",
  Details: "详细信息",
  Stop: "停止",
  "Run the example": "运行示例",
  "A browser window opens, and the form fills in by itself…": "即将打开一个浏览器窗口，表单会自动填写……",
  "Empty so far. Run the example to fill it.": "现在还是空的，运行示例就会填上。",
  "See it work, in under a minute": "不到一分钟，看它怎么做",
  "A table": "一张表格",
  "The steps for each row": "每一行要做的步骤",
  "What the practice form holds": "练习表单里存下的内容",
  "Do a job once while Deskhand watches. It then does the same for every row of your table.":
    "你先做一遍，Deskhand 在旁边看；之后表格里的每一行，它都照着做。",
  "Let Deskhand do the typing": "重复的录入，交给 Deskhand",
  "Then do it with your own job": "接下来，换成你自己的工作",
  "1. Record it once": "1. 录制一遍",
  "Enter one row in your app, as you always do.": "像平时一样，在你的应用里录入一行。",
  "2. Check the steps": "2. 检查步骤",
  "Say which values come from the table.": "指定哪些内容来自表格。",
  "3. Run it on a table": "3. 按表格运行",
  "Drop in a workbook, and try one row first.": "拖入 Excel 文件，先试一行再全部运行。",
  "Or take a table out of an app": "或者，从应用里导出表格",
  "Point at a list or a report, and get it as a workbook, now or every day.":
    "用鼠标指出一份列表或报表，就能存成 Excel 文件，也可以每天自动导出。",
  "None of this needs an AI model. To ask for tasks in words, you can add one later.":
    "这些都不需要 AI 模型。如果想用一句话布置任务，可以以后再添加。",
  "Add a model": "添加模型",
});
