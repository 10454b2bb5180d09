import { translator } from "../common/ui.js";

export const t = translator({
  "Open it": "打开",
  "The last recording was saved as {name}.": "上一次录制已保存为“{name}”。",
  "These are its steps. Copy them, so that they are not lost.": "下面是录到的步骤，请复制保存，以免丢失。",
  "Start again, and work in your app before you stop.": "请重新开始，在你的应用里操作之后再结束录制。",
  "No script was saved": "没有保存脚本",
  "Record a job": "录制一项工作",
  "Enter one row by hand. Deskhand turns what you do into steps that it can repeat.":
    "亲手录入一行，Deskhand 会把你的操作变成可以重复的步骤。",
  "Recording is on: {name}": "正在录制：{name}",
  "Getting ready…": "正在准备……",
  "Do the job in your app. When it is done, come back here, or press":
    "请到你的应用里操作。做完后回到这里结束，或直接按",
  "Stop and save": "结束并保存",
  "Steps so far": "已录到的步骤",
  "None yet. What you do in this window is not recorded.": "还没有步骤。在这个窗口里的操作不会被录下。",
  "{name} is opening. Get it ready, then come back here.": "正在打开 {name}。准备好之后，请回到这里。",
  Open: "打开",
  "Open an app": "打开应用",
  App: "应用",
  "This is the private desktop": "这里是独立桌面",
  "Open your app here. Save your work in it before you close this window, since its apps close too.":
    "请在这里打开你的应用。关闭本窗口时这些应用也会一起关闭，请先保存。",
  "Open the private desktop": "打开独立桌面",
  "The private desktop has opened in a window of its own. Go on there, under Record.":
    "独立桌面已在另一个窗口中打开，请到那里的“录制”继续。",
  "Wayland lets no program watch your mouse and keys. Deskhand can show a private desktop in a window, where you open your app, record it and run it.":
    "Wayland 不允许任何程序监听鼠标和键盘。Deskhand 可以在窗口中显示一个独立桌面，你可以在里面打开应用、录制和运行。",
  "To record an app, use the private desktop": "要录制应用，请使用独立桌面",
  "Deskhand cannot reach a desktop. Start it on the desktop where your app runs.":
    "Deskhand 找不到桌面。请在你的应用所在的桌面上启动它。",
  "What is the job called?": "这项工作叫什么？",
  "Where do you do it?": "在哪里操作？",
  "On a web page": "在网页上",
  "in Deskhand's own browser": "使用 Deskhand 自己的浏览器",
  "The page's address": "网页地址",
  "Your app is not in the list? Open it, and it appears here.":
    "列表里没有你的应用？打开它，就会出现在这里。",
  "Start recording": "开始录制",
  "How to record well": "怎样录得好",
  "Start where each row starts, such as the app's main window.":
    "从录入每一行时的起点开始，例如应用的主窗口。",
  "Enter one real row, at an easy pace. Type into every field that the table is to fill.":
    "不慌不忙地录入一行真实数据。需要由表格填写的每一栏，都要亲手输入一次。",
  "Save the row, and go back to where you started.": "保存这一行，再回到起点。",
  "To stop, press": "结束录制请按",
  "Passwords are never stored. Terminals and this window are not watched.":
    "密码不会被保存。终端和本窗口不会被录制。",
});
