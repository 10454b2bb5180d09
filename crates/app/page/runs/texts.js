import { language, translator } from "../common/ui.js";

export const t = translator({
  "Past runs": "运行记录",
  "What each task and script did, step by step, with pictures.":
    "每个任务和脚本做过什么，逐步记录，附有截图。",
  "Nothing has run yet": "还没有运行过任何工作",
  "Run a script or ask for a task, and it shows here.":
    "运行一个脚本，或交给 AI 一个任务，记录就会出现在这里。",
  "Search the runs": "搜索运行记录",
  "No run has those words in its title.": "没有标题包含这些文字的记录。",
  "A run": "一次运行",
  Task: "AI 任务",
  Script: "脚本",
  Running: "运行中",
  Done: "已完成",
  Stopped: "已停止",
  Unfinished: "未完成",
  Ended: "已结束",
  Failed: "失败",
  Stop: "停止",
  Steps: "步骤",
  Plan: "计划",
  "Save as a web page": "保存为网页",
  "{count}k tokens": "{count}k 词元",
  "cost {cost}": "费用 {cost}",
  "desktop steps: {steps}": "桌面步骤：{steps}",
  "rows: {rows}": "{rows} 行",
  "Row {row}": "第 {row} 行",
  Before: "之前",
  After: "之后",
  "You said no.": "你拒绝了。",
  "You approved.": "你批准了。",
  "Show earlier steps ({count})": "显示更早的步骤（{count}）",
  "Waiting for the first step…": "正在等待第一步…",
  "This run has no steps, or they have been deleted.": "这次运行没有步骤，或记录已被删除。",
  "The screen now": "当前屏幕",
  "No picture of the screen yet.": "还没有屏幕画面。",
  "It has logged nothing.": "没有日志。",
  "Deskhand needs your answer": "Deskhand 需要你的确认",
  Approve: "批准",
  Deny: "拒绝",
  "Always approve": "始终批准",
  "“Always” covers: {scope}": "“始终”的范围：{scope}",
  "If you deny it, say what to do instead (optional)": "如果拒绝，可以说明应该怎么做（可不填）",
  "Your answer": "你的回答",
  Send: "发送",
  "Live runs": "正在进行的运行",
  "Nothing is running": "当前没有运行",
  "Start a task or a script, and this page follows it.": "启动任务或脚本后，此页面会自动跟随。",
});

/** The tools and the verbs of steps. In English their own names read well enough. */
const NAMES = new Map(
  Object.entries({
    act: "操作",
    look: "查看",
    screenshot: "截图",
    script: "脚本",
    read: "读取",
    write: "写入",
    edit: "修改",
    search: "搜索",
    shell: "命令",
    fetch: "获取网页",
    plan: "计划",
    remember: "记住",
    recall: "回顾",
    outcome: "结论",
    agent: "子任务",
    open: "打开",
    focus: "切换到",
    close: "关闭",
    window: "调整窗口",
    click: "点击",
    double_click: "双击",
    right_click: "右击",
    hover: "悬停",
    set: "填写",
    type: "输入",
    key: "按键",
    select: "选择",
    expand: "展开",
    collapse: "折叠",
    scroll: "滚动",
    drag: "拖动",
    wait: "等待",
    expect: "确认出现",
    expect_new: "确认新出现",
    expect_gone: "确认消失",
    secret: "输入密码",
    handover: "交给你操作",
    export: "导出",
  }),
);

/** @param {string} name A tool's name, or a step's verb. */
export function localName(name) {
  return (language.value === "zh" && NAMES.get(name)) || name;
}

/** The kinds of element that steps most often name. */
const ROLES = new Map(
  Object.entries({
    button: "按钮",
    cell: "单元格",
    checkbox: "复选框",
    combobox: "下拉框",
    dialog: "对话框",
    incrementor: "数字框",
    link: "链接",
    list: "列表",
    listitem: "列表项",
    menu: "菜单",
    menuitem: "菜单项",
    option: "选项",
    radiobutton: "单选按钮",
    row: "行",
    slider: "滑块",
    statictext: "文字",
    switch: "开关",
    tab: "标签页",
    table: "表格",
    text: "文字",
    textfield: "输入框",
    treeitem: "树节点",
    window: "窗口",
  }),
);

/** Translates the roles in a step's target, and leaves its quoted names as they are. @param {string} target */
export function localTarget(target) {
  if (language.value !== "zh") return target;
  return target.replace(/"(?:[^"\\]|\\.)*"|\w+/g, (word) => ROLES.get(word) ?? word);
}
