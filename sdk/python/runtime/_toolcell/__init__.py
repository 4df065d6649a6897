"""The guest runtime: it makes ordinary Python work inside a component."""
