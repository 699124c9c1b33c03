"""Screens, actions, hashing, locators and the Environment protocol. No I/O."""
