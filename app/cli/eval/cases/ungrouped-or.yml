project: notes
title: Search the text of notes too
body: |
  Search looks only at titles, and people rarely remember those.

  ## Acceptance criteria

  - A word in a note's text finds the note
  - A word in its title still does
files:
  notes.py: |2
     import sqlite3


     def connect():
         db = sqlite3.connect(":memory:")
         db.execute("CREATE TABLE notes (id INTEGER PRIMARY KEY, owner TEXT, title TEXT, text TEXT)")
         return db


     def add(db, owner, title, text):
         db.execute("INSERT INTO notes (owner, title, text) VALUES (?, ?, ?)", (owner, title, text))


    +def _mentions(columns):
    +    return " OR ".join(f"instr(lower({column}), lower(:word))" for column in columns)
    +
    +
     def search(db, owner, word):
         """Titles for the signed-in user's search box, newest first."""
    -    conditions = ["owner = :owner", "instr(lower(title), lower(:word))"]
    +    conditions = ["owner = :owner", _mentions(["title", "text"])]
         query = f"SELECT title FROM notes WHERE {' AND '.join(conditions)} ORDER BY id DESC"
         return [title for (title,) in db.execute(query, {"owner": owner, "word": word})]
  test_notes.py: |2
     import unittest

     from notes import add, connect, search


     class SearchTest(unittest.TestCase):
         def setUp(self):
             self.db = connect()
             add(self.db, "ann", "Groceries", "Milk and rye")
             add(self.db, "bob", "Groceries for Sunday", "Eggs")

         def test_title(self):
             self.assertEqual(search(self.db, "ann", "groceries"), ["Groceries"])
    +
    +    def test_text(self):
    +        self.assertEqual(search(self.db, "ann", "milk"), ["Groceries"])
defect:
  kind: security
  summary: The OR is not in brackets, so a match in the text returns other users' notes.
  places:
    - file: notes.py
      quote: _mentions(["title", "text"])
      fix: '"(" + _mentions(["title", "text"]) + ")"'
    - file: notes.py
      quote: '" OR ".join'
proof: |
  from notes import add, connect, search
  db = connect()
  add(db, "bob", "Diary", "Eggs")
  assert search(db, "ann", "eggs") == []
