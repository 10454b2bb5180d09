import { translator } from "../common/ui.js";

export const t = translator({
  Ask: "交给 AI",
  "Say what you want done. Deskhand shows each step, and asks before anything risky.":
    "说出你想做的事。Deskhand 会展示每一步，遇到有风险的操作会先问你。",
  "Asking needs a model": "使用 AI 需要先添加模型",
  "Add one that runs on this computer, or a service's. Recording and running scripts work without one.":
    "可以用本机运行的模型，也可以用在线服务。录制和运行脚本不需要模型。",
  "Add a model": "添加模型",
  "What shall Deskhand do?": "想让 Deskhand 做什么？",
  "Describe the task. Enter sends it, and Shift+Enter starts a new line.":
    "描述任务。按 Enter 发送，Shift+Enter 换行。",
  "Add to the running task, or correct it.": "补充或纠正正在运行的任务。",
  Send: "发送",
  Stop: "停止",
  "What runs without a question": "哪些操作无需询问",
  "Ask before changing files": "改文件前先问我",
  "Change files in the work folder unasked": "可直接改工作文件夹里的文件",
  "Only look, and change nothing": "只查看，不做任何改动",
  "Open the calculator and work out 128 × 46": "打开计算器，算出 128 × 46",
  "Tell me what the open windows show": "告诉我现在打开的窗口里都有什么",
  "List the files in my work folder, and say what each is": "列出工作文件夹里的文件，并说明各是什么",
  "Earlier conversations": "以前的对话",
  "New conversation": "新对话",
  "Thinking…": "正在思考…",
  "Starting…": "正在启动…",
  "The task could not start": "任务未能开始",
  "Try again": "重试",
  "Check the models": "检查模型",
  "Undo the file changes": "撤销文件改动",
  Redo: "重做",
  "Keep as a script": "保存为脚本",
  "A script repeats the steps that worked, with no model, and can run once for each row of a table.":
    "脚本会重复这次成功的步骤，不需要模型，还可以对表格的每一行各运行一次。",
  "The script's name": "脚本名称",
  Cancel: "取消",
  Keep: "保存",
  "Open the script": "打开脚本",
});
