from underpaint.cli import program

program()
