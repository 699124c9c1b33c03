goal: >-
  Log in as admin. Add the user new-editor, then make it a staff member named Example Editor with the email
  new-editor@example.com. Search for the user old-intern and delete it.
agent: ../examples/django_admin/agents.py:careful
base_url: http://127.0.0.1:8001
start: /admin/
context: {viewport: [1280, 720], locale: en-US, timezone: UTC}
recording: ../recordings/django-admin.volo
reset: ../examples/django_admin/app.py:reset
expect:
  text: The user “old-intern” was deleted successfully
secrets: [ADMIN_PASSWORD, NEW_USER_PASSWORD]
mask:
  - "div#id_password"             # the salt and hash; on the login page this id is the password field
  - "input[name*='date_joined']"  # the date, the time and their hidden initial-* copies
  - ".calendarbox"                # the closed date pickers hold the current month
writes:
  repeatable: [/admin/login/]
