"""Tables, arrays, image folders and model files."""
