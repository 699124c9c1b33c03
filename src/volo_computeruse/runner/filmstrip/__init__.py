"""A run's steps and screens, for the viewer."""

from .camera import Camera, frames_of, make_film
from .film import Film, Frame, Picture, Sent, Shot, Strike

__all__ = ["Camera", "Film", "Frame", "Picture", "Sent", "Shot", "Strike", "frames_of", "make_film"]
