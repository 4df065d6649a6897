import jinja2
import requests
import yaml


def main(input: dict[str, str]) -> str:
    settings = yaml.safe_load("template: 'Hello, {{ name }}!'")
    return jinja2.Template(settings["template"]).render(name=requests.utils.unquote(input["name"]))
