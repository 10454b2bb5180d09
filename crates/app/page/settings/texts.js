import { translator } from "../common/ui.js";

export const t = translator({
  "Recording a job and running it on a table need nothing from here.":
    "录制工作、按表格运行都不需要在这里设置任何东西。",
  Settings: "设置",
  Models: "模型",
  "MCP servers": "MCP 服务器",
  Secrets: "密码",
  About: "关于",
  Version: "版本",
  "Work folder": "工作文件夹",
  "Settings file": "设置文件",
  Cancel: "取消",
  Save: "保存",
  Add: "添加",
  Test: "测试",
  Name: "名称",
  Remove: "移除",
  "Remove {name}": "移除 {name}",
  "Remove {name}?": "移除 {name}？",
  "It is taken out of the settings, with any key or password that it has.":
    "它将从设置中删除，连同其中保存的密钥或密码。",
  "It works": "连接正常",

  "Add a model": "添加模型",
  "No model yet": "还没有模型",
  "A model lets you ask for tasks in words. Recording and running scripts work without one.":
    "有了模型，就可以用一句话把任务交给 AI。录制和运行脚本不需要模型。",
  "In use": "使用中",
  "Use this one": "改用这个",
  "The service's default model": "服务的默认模型",
  Provider: "服务商",
  Address: "地址",
  "API key": "API 密钥",
  "It is stored on this computer, and never shown again. Leave it empty if the service needs none.":
    "密钥只保存在这台电脑上，之后不再显示。服务不需要密钥时可留空。",
  Model: "模型",
  "List the models": "列出模型",
  "Type its name, or list the models and pick one.": "输入模型名称，或列出模型后选择一个。",
  "It lists no models. Type a model's name.": "该服务没有列出任何模型。请输入模型名称。",
  "Ollama has no model yet. Download one in Ollama, such as qwen3:8b.":
    "Ollama 里还没有模型。请先在 Ollama 中下载一个，例如 qwen3:8b。",
  "This model can see pictures": "这个模型能看图片",
  "This replaces the model that you have from this provider.": "这会替换你已添加的该服务商的模型。",
  "Test and save": "测试并保存",
  "Trying the model. One on this computer may take a minute to load.":
    "正在测试模型。本机模型的加载可能需要一分钟。",
  "{model} works, and is now in use.": "{model} 连接正常，已设为当前模型。",

  "Add a server": "添加服务器",
  "No MCP server yet": "还没有 MCP 服务器",
  "An MCP server gives tasks and scripts more tools, such as those of your ERP system or database.":
    "MCP 服务器能为任务和脚本提供更多工具，例如连接你的 ERP 系统或数据库。",
  "Address, command or JSON": "地址、命令或 JSON",
  "Paste what the server's instructions give. A command runs on this computer with your rights, so add only one that you trust.":
    "粘贴该服务器的说明里给出的内容。命令会以你的权限在这台电脑上运行，请只添加你信任的。",
  "Leave it empty to have one chosen.": "留空则自动命名。",
  "Variables, or headers for an address": "环境变量（地址则为请求头）",
  "One NAME=VALUE on each line. The values are never shown again.":
    "每行一个，写成 名称=值。这些值之后不再显示。",
  "The line “{line}” has no “=”.": "“{line}”这一行缺少“=”。",
  "Added {names}. Press Test to see that it works.": "已添加 {names}。点击“测试”可检查它能否工作。",
  "Log in": "登录",
  "Not started": "未启用",
  "It works, and has {count} tools": "连接正常，共有 {count} 个工具",

  "Add a secret": "添加密码",
  "Change {name}": "修改 {name}",
  "There is a secret called {name} already.": "已经有名为 {name} 的密码。",
  "No secret yet": "还没有保存密码",
  "Deskhand types a secret only into the apps and sites that you name. The model never sees it.":
    "Deskhand 只会把密码输入到你指定的应用和网站，模型永远看不到它。",
  "Use this name in a task, as in “log in with the secret erp”.":
    "在任务里用这个名称指代它，例如“用密码 erp 登录”。",
  Password: "密码",
  "It is stored in your settings file, unencrypted, and never shown again.":
    "它以明文保存在你的设置文件里，之后不再显示。",
  "Leave it empty to keep the stored one.": "留空则保持原密码不变。",
  "Apps that may get it": "可以使用它的应用",
  "Sites that may get it": "可以使用它的网站",
  "Separate several with commas. A * stands for any text.": "多个之间用逗号分隔，* 代表任意文字。",
  "For {places}": "用于 {places}",
});
