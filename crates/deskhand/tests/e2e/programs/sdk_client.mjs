// Makes calls with the official TypeScript client, over HTTP.
// Usage: node sdk_client.mjs URL TOKEN CALLS_AS_JSON
import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";

const [url = "", token, calls = "[]"] = process.argv.slice(2);
const requestInit = { headers: { Authorization: `Bearer ${token}` } };
const client = new Client({ name: "test", version: "1" });
await client.connect(new StreamableHTTPClientTransport(new URL(url), { requestInit }));
for (const [name, args] of JSON.parse(calls)) {
  const result = await client.callTool({ name, arguments: args });
  console.log(result.isError ? "failed" : "worked");
}
await client.close();
