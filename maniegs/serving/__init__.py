"""A policy on one computer and a robot on another, joined by openpi's websocket protocol."""
