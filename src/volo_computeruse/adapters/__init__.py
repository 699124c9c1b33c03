"""Other tool protocols, translated to calls on our pages."""
