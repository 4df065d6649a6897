def main(input: dict[str, str]) -> str:
    return f"Hello, {input['name']}!"
