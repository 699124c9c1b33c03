goal: Add Middlemarch, of 1871, to the books
agent: ../examples/sqlite_admin/add-book.flow.yaml
base_url: http://127.0.0.1:8003
start: /books/content/
recording: ../recordings/sqlite-web.volo
reset: ../examples/sqlite_admin/app.py:reset
expect:
  text: Middlemarch
