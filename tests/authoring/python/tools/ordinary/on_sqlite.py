import sqlite3

left_open = []


def sql(path, *statements):
    """Returns the last one's rows. It commits only if told to."""
    left_open.append(connection := sqlite3.connect(path))
    return [connection.execute(statement).fetchall() for statement in statements][-1]
