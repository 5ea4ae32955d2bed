"""From an update to a job. What isn't addressed to the bot makes no job, and so is never stored."""

import logging
import re
from typing import Any

from telegram import Bot, CallbackQuery, Chat, Message, MessageEntity, Update, User

from concorde.bot.storage.database import storable
from concorde.bot.storage.inbox import Job
from concorde.bot.telegram.settings import Settings

log = logging.getLogger(__name__)

UPDATE_TYPES = ["message", "callback_query"]
_COMMANDS = frozenset({"start", "help", "ask", "why", "reset", "forget"})
_OPEN_TO_ALL = frozenset({"forget", "invitation", "study"})
"""What the allow-list doesn't stop: an invitation is its own permission."""
_INVITATION = re.compile(r"[A-Za-z0-9_-]{32}")
_COMMAND = re.compile(r"/(?P<name>[A-Za-z0-9_]+)(?:@(?P<bot>\w+))?(?:\s+|$)")
_MEDIA = {
    "sticker": ("sticker", "dice"),
    "picture": ("photo", "video", "animation", "video_note", "story", "paid_media"),
    "voice": ("voice", "audio"),
    "attachment": ("document", "location", "venue", "contact", "poll", "game"),
}


class Intake:
    """Decides which updates need an answer, and of what kind."""

    def __init__(self, bot: Bot, settings: Settings) -> None:
        self.bot, self.settings = bot, settings

    def read(self, raw: Any) -> tuple[str, Job] | None:
        """The job that an update asks for, after the key by which a repeat of it is known."""
        job: Job | None
        try:
            update = Update.de_json(raw, self.bot)
            if not -(2**63) <= update.update_id < 2**63:
                raise ValueError("update_id")
            if update.callback_query:
                job = self._from_button(update.update_id, update.callback_query)
            else:
                job = self._from_message(update.update_id, update.message) if update.message else None
        except Exception as error:  # one update that can't be parsed must not block those behind it
            log.warning("Skipping an update that can't be read (%s).", type(error).__name__)
            return None
        # An album arrives as one update a picture, and gets one answer.
        album = update.message and update.message.media_group_id
        return (f"album {album}" if album else str(update.update_id), job) if job else None

    def _from_button(self, update_id: int, press: CallbackQuery) -> Job:
        chat_id = press.message.chat.id if press.message else press.from_user.id
        return Job(
            self.bot.id, update_id, chat_id, 0, press.from_user.id, "button", storable(press.data or ""), press.id
        )

    def _from_message(self, update_id: int, message: Message) -> Job | None:
        # A message sent on behalf of a chat has a stand-in user, the same one for everybody.
        sender = message.sender_chat or message.from_user
        if message.migrate_to_chat_id:
            return Job(self.bot.id, update_id, message.chat.id, 0, 0, "migration", str(message.migrate_to_chat_id))
        if sender is None or message.is_automatic_forward or (isinstance(sender, User) and sender.is_bot):
            return None
        if (request := self._request(message)) is None:
            return None
        kind, text = request
        if kind not in _OPEN_TO_ALL and not self._is_allowed(sender):
            if message.chat.type != Chat.PRIVATE:
                return None
            kind, text = "refused", ""
        # An ordinary chain of replies has a thread id too, but only a topic's may be sent back.
        topic_id = message.message_thread_id if message.is_topic_message and message.message_thread_id else 0
        text = self.settings.redact(storable(text))
        return Job(self.bot.id, update_id, message.chat.id, topic_id, sender.id, kind, text, str(message.message_id))

    def _request(self, message: Message) -> tuple[str, str] | None:
        """What a message wants of the bot, and the text to answer."""
        private = message.chat.type == Chat.PRIVATE
        if message.text and (command := _COMMAND.match(message.text)):
            name, target, rest = command["name"].lower(), command["bot"], message.text[command.end() :].strip()
            if target and target.lower() != self.bot.username.lower():
                return None
            if name == "ask" and rest:
                return "text", rest
            if private and name == "start" and _INVITATION.fullmatch(rest):
                return "invitation", rest
            if name in _COMMANDS or (private and name == "study"):
                return name, ""
            return ("help", "") if private or target else None
        text, mentioned = self._cut_mentions(message)
        if not (private or mentioned or self._replies_to_bot(message)):
            return None
        if message.text is not None:
            return "text", text
        kind = next((kind for kind, names in _MEDIA.items() if any(getattr(message, name) for name in names)), None)
        return (kind, "") if kind else None

    def _cut_mentions(self, message: Message) -> tuple[str, bool]:
        """The text or caption without the bot's name, and whether it had it. Entities count UTF-16 units."""
        units, mentioned = (message.text or message.caption or "").encode("utf-16-le", "surrogatepass"), False
        for entity in sorted(message.entities or message.caption_entities, key=lambda entity: -entity.offset):
            start, end = 2 * entity.offset, 2 * (entity.offset + entity.length)
            name = units[start:end].decode("utf-16-le", "replace").lower()
            by_name = entity.type == MessageEntity.MENTION and name == f"@{self.bot.username.lower()}"
            if by_name or (entity.user and entity.user.id == self.bot.id):
                units, mentioned = units[:start] + units[end:], True
        text = units.decode("utf-16-le", "surrogatepass")
        return (re.sub(" {2,}", " ", text).strip(" ,:\n") if mentioned else text), mentioned

    def _replies_to_bot(self, message: Message) -> bool:
        # Every message in a topic looks like a reply to the topic's creation, which may have been the bot's.
        quoted = message.reply_to_message
        return bool(
            quoted and quoted.from_user and quoted.from_user.id == self.bot.id and not quoted.forum_topic_created
        )

    def _is_allowed(self, sender: User | Chat) -> bool:
        allowed = self.settings.allowed
        return not allowed or str(sender.id) in allowed or (sender.username or "").lower() in allowed
