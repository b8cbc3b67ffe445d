"""What any program needs: errors, files, the console, settings, devices and the model hub."""
