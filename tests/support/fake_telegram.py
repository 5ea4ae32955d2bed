"""A strict fake of the Bot API, on loopback.

It keeps updates until an offset confirms them, refuses what Telegram refuses, and can be told to fail.
"""

import itertools
import json
import threading
import time
from collections import defaultdict, deque
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, unquote

TOKEN = "424242:AAF-made_up-token-for-the-tests-0123"
BOT = {"id": 424242, "is_bot": True, "first_name": "Конкорд", "username": "ConcordeTestBot"}
PLAIN_TEXT = {"text", "callback_query_id", "url", "secret_token", "action", "parse_mode"}


class Refusal(Exception):
    def __init__(self, code, description, **parameters):
        self.code = code
        self.body = {"ok": False, "error_code": code, "description": description}
        if parameters:
            self.body["parameters"] = parameters


def units(text):
    return len(text.encode("utf-16-le", "surrogatepass")) // 2


def user(user_id):
    return {"id": user_id, "is_bot": False, "first_name": "Test", "username": f"User{user_id}"}


class FakeTelegram:
    def __init__(self, *, keep_calls=True):
        self.changed = threading.Condition()
        self.updates, self.sent, self.calls, self.toasts = [], [], [], []
        self.commands, self.webhook, self.token = None, None, TOKEN
        self.topics, self.migrated, self.blocked = set(), {}, set()
        self.faults = defaultdict(deque)
        """By method, or by (method, chat): refusals to raise, or functions to call, before the next requests."""
        self.update_ids, self._message_ids = itertools.count(1000), itertools.count(1)
        self._poller, self._keep_calls = None, keep_calls
        self._server = _Server(("127.0.0.1", 0), _Handler)
        self._server.telegram = self
        self.url = f"http://127.0.0.1:{self._server.server_port}"

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *_):
        with self.changed:
            self._poller = None
            self.changed.notify_all()
        self._server.shutdown()
        self._server.server_close()

    # What users do.

    def message(self, text=None, chat=1, sender=None, topic=None, **fields):
        """A message as Telegram would deliver it, with entities for its command and its mentions."""
        kind = "private" if chat > 0 else "supergroup" if chat < -(10**12) else "group"
        message = {"message_id": next(self._message_ids), "date": int(time.time()), "chat": {"id": chat, "type": kind}}
        message["from"] = user(sender or (chat if chat > 0 else 1))
        if topic:
            self.topics.add((chat, topic))
            message |= {"message_thread_id": topic, "is_topic_message": True}
        if text is not None:
            entities, offset = [], 0
            for word in text.split(" "):
                if word.startswith("@") or (word.startswith("/") and not offset):
                    name = "mention" if word[0] == "@" else "bot_command"
                    entities.append({"type": name, "offset": offset, "length": units(word.rstrip(",:"))})
                offset += units(word) + 1
            message |= {"text": text, "entities": entities}
        return message | fields

    def update(self, **content):
        return {"update_id": next(self.update_ids), **content}

    def push(self, **content):
        with self.changed:
            self.updates.append(update := self.update(**content))
            self.changed.notify_all()
        return update

    def say(self, *arguments, **fields):
        return self.push(message=self.message(*arguments, **fields))["message"]

    def press(self, sent, label, sender=None, data=None):
        rows = sent["reply_markup"]["inline_keyboard"]
        data = data or next(button["callback_data"] for row in rows for button in row if label in button["text"])
        message = self.message(sent["text"], sent["chat_id"]) | {"message_id": sent["message_id"], "from": BOT}
        press = {"id": str(next(self._message_ids)), "from": user(sender or sent["chat_id"]), "chat_instance": "1"}
        return self.push(callback_query=press | {"message": message, "data": data})

    def sent_to(self, chat):
        return [message for message in self.sent if message["chat_id"] == chat]

    def asked(self, method):
        return [parameters for name, parameters in self.calls if name == method]

    # What the bot calls.

    def call(self, token, method, parameters):
        if token != self.token:
            raise Refusal(401, "Unauthorized")
        if self._keep_calls:
            self.calls.append((method, parameters))
        for faults in (self.faults.get(method), self.faults.get((method, parameters.get("chat_id")))):
            if faults:
                if isinstance(fault := faults.popleft(), Refusal):
                    raise fault
                fault()
        if not (handler := getattr(self, f"_{method}", None)):
            raise Refusal(404, "Not Found")
        try:
            return handler(**parameters)
        except TypeError as error:
            raise Refusal(400, f"Bad Request: {error}") from error

    def _getMe(self):
        return BOT

    def _setMyCommands(self, commands):
        if not all(1 <= len(one["command"]) <= 32 and 1 <= len(one["description"]) <= 256 for one in commands):
            raise Refusal(400, "Bad Request: BOT_COMMAND_INVALID")
        self.commands = commands
        return True

    def _setWebhook(self, url, secret_token=None, allowed_updates=None):
        self.webhook = {"url": url, "secret_token": secret_token, "allowed_updates": allowed_updates}
        return True

    def _deleteWebhook(self):
        self.webhook = None
        return True

    def _getUpdates(self, offset=0, timeout=0, limit=100, allowed_updates=None):
        if self.webhook:
            raise Refusal(409, "Conflict: can't use getUpdates method while webhook is active; use deleteWebhook")
        with self.changed:
            self.updates = [update for update in self.updates if update["update_id"] >= offset]
            self._poller = me = object()
            self.changed.notify_all()
            self.changed.wait_for(lambda: self.updates or self._poller is not me, timeout)
            if self._poller is not me:
                raise Refusal(409, "Conflict: terminated by other getUpdates request")
            return self.updates[:limit]

    def _check_chat(self, chat_id, topic):
        if chat_id in self.blocked:
            raise Refusal(403, "Forbidden: bot was blocked by the user")
        if chat_id in self.migrated:
            moved = self.migrated[chat_id]
            raise Refusal(400, "Bad Request: group chat was upgraded to a supergroup chat", migrate_to_chat_id=moved)
        if topic is not None and (chat_id, topic) not in self.topics:
            raise Refusal(400, "Bad Request: message thread not found")

    def _sendChatAction(self, chat_id, action, message_thread_id=None):
        self._check_chat(chat_id, message_thread_id)
        return True

    def _sendMessage(self, chat_id, text, message_thread_id=None, reply_markup=None, reply_parameters=None):
        self._check_chat(chat_id, message_thread_id)
        if not text.strip() or units(text) > 4096:
            raise Refusal(
                400, "Bad Request: message is too long" if text.strip() else "Bad Request: message text is empty"
            )
        for row in (reply_markup or {}).get("inline_keyboard", []):
            if not all(1 <= len(button["callback_data"].encode()) <= 64 for button in row):
                raise Refusal(400, "Bad Request: BUTTON_DATA_INVALID")
        message = self.message(text, chat_id) | {"from": BOT}
        self.sent.append(
            {
                "chat_id": chat_id,
                "text": text,
                "topic": message_thread_id,
                "reply_markup": reply_markup,
                "quotes": reply_parameters and reply_parameters["message_id"],
                "message_id": message["message_id"],
                "time": time.monotonic(),
            }
        )
        return message

    def _answerCallbackQuery(self, callback_query_id, text=""):
        if len(text) > 200:
            raise Refusal(400, "Bad Request: MESSAGE_TOO_LONG")
        self.toasts.append(text)
        return True


class _Server(ThreadingHTTPServer):
    request_queue_size = 256

    def handle_error(self, request, client_address):
        """A bot that is killed drops its connections, which is no news."""


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_POST(self):
        length = int(self.headers.get("Content-Length", 0))
        if len(body := self.rfile.read(length)) < length:
            return
        token, _, method = unquote(self.path).removeprefix("/bot").partition("/")
        parameters = {
            name: value if name in PLAIN_TEXT else json.loads(value) for name, value in parse_qsl(body.decode())
        }
        try:
            code, result = 200, {"ok": True, "result": self.server.telegram.call(token, method, parameters)}
        except Refusal as refusal:
            code, result = refusal.code, refusal.body
        content = json.dumps(result).encode()
        with suppress(OSError):
            self.send_response(code)
            self.send_header("Content-Type", "application/json")
            self.send_header("Content-Length", str(len(content)))
            self.end_headers()
            self.wfile.write(content)

    def log_message(self, *_):
        pass
