"""Model calls, recorded and replayed through a loopback proxy. docs/adr/0005-the-tape.md gives the reasons."""
