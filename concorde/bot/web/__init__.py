"""`concorde serve`: the assessor's page, the chat page, and an API in OpenAI's format."""
