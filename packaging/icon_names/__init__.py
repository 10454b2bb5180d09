"""Trains the network that names icons, from icon sets under permissive licences."""
