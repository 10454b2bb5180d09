import { translator } from "../common/ui.js";

export const t = translator({
  Areas: "功能",
  "Running now": "正在运行",
  "Stop: {title}": "停止：{title}",
  "Use the dark theme": "使用深色主题",
  "Use the light theme": "使用浅色主题",
  Quit: "退出",
  "Quit Deskhand?": "退出 Deskhand？",
  "The work that is running will stop. Schedules still run.": "正在运行的工作会停止。定时任务仍会照常运行。",
  "Deskhand has gone": "Deskhand 已退出",
  "Your scripts, drafts and results are kept. You can close this window. To go on, start Deskhand again.":
    "你的脚本、草稿和结果都已保留。现在可以关闭此窗口。要继续使用，再启动 Deskhand 即可。",
  "Deskhand has ended, so this page shows no more.": "Deskhand 已结束，此页面不再更新。",
  "This page cannot reach Deskhand": "此页面无法连接 Deskhand",
  "Its address is old or incomplete. Start Deskhand again, or open the whole address that it printed.":
    "地址已过期或不完整。请重新启动 Deskhand，或打开它给出的完整地址。",
  "This page could not be shown": "无法显示此页面",
  "Try again": "重试",
});
