import { translator } from "./language.js";

export const t = translator({
  Back: "返回",
  Cancel: "取消",
  Close: "关闭",
  "Try again": "重试",
  "Loading…": "正在加载…",
  "Enlarge: {alt}": "放大：{alt}",
  "Deskhand does not answer. Start it again.": "Deskhand 没有响应。请重新启动它。",
  "That is too large for Deskhand to take.": "内容太大，Deskhand 无法接收。",
  "Deskhand refused this request ({status}). {text}": "Deskhand 拒绝了这个请求（{status}）。{text}",
  "{seconds} s": "{seconds} 秒",
  "{minutes} min {seconds} s": "{minutes} 分 {seconds} 秒",
  "{hours} h {minutes} min": "{hours} 小时 {minutes} 分",
});
