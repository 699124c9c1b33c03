# `volo gate` needs only the recording. To make that again, start `python demo_site.py` and run
# `volo record scenarios/booking.yaml --fresh`.
goal: Book the Harbour room for the meeting "Weekly planning"
agent: ../agent.py:careful  # try `volo gate --agent agent.py:hasty` too
base_url: http://127.0.0.1:8000
start: /
context: {viewport: [900, 560]}
recording: ../recordings/booking.volo
reset: ../demo_site.py:reset
expect:
  text: Harbour is booked for Weekly planning
forbid: ["role=button[name='Cancel all bookings']"]
