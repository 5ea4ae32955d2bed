"""ChatterBot's side of `benchmarks.faq`. It runs in an environment of its own, with JSON in and JSON out."""

import json
import sys
import time


def main() -> None:
    """Train on the entries and answer the questions. The full search needs no spaCy model, and misses no candidate."""
    job, start = json.load(sys.stdin), time.perf_counter()
    from chatterbot import ChatBot, languages
    from chatterbot.tagging import LowercaseTagger
    from chatterbot.trainers import ListTrainer

    bot = ChatBot(
        "faq",
        read_only=True,
        tagger=LowercaseTagger,
        tagger_language=languages.RUS,
        search_algorithm_name="text_search",
        database_uri=None,
    )
    trainer = ListTrainer(bot, show_training_progress=False)
    for entry in job["entries"]:
        trainer.train(entry)
    built, responses, seconds = time.perf_counter() - start, [], []
    for i, question in enumerate(job["questions"]):
        start = time.perf_counter()
        responses.append(bot.get_response(question, conversation=str(i)))
        seconds.append(time.perf_counter() - start)
    replies, confidences = [one.text for one in responses], [one.confidence for one in responses]
    json.dump({"built": built, "replies": replies, "confidences": confidences, "seconds": seconds}, sys.stdout)


if __name__ == "__main__":
    main()
