"""The server behind the clients in other languages. The key, the guard and the chain stay here."""
