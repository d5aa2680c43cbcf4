"""Times every route, page, command and job. The cases are the text files in `cases/`."""
