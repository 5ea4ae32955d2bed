// Starts npm's telegram-test-api on loopback, and mends three faults in its responses that python-telegram-bot refuses.
const TelegramServer = require("telegram-test-api");

const server = new TelegramServer({ port: Number(process.argv[2]), host: "127.0.0.1" });
const json = server.webServer.response.json;
server.webServer.response.json = function (body) {
  const result = body && body.result;
  if (this.req.path.endsWith("/getMe")) result.is_bot = true;
  if (result && result.date) result.date = Math.floor(result.date / 1000);
  for (const update of Array.isArray(result) ? result : []) {
    if (update.callback_query) update.callback_query.chat_instance = "1";
  }
  return json.call(this, body);
};
server.start().then(() => console.log("ready"));
