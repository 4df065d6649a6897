import io
import os
from datetime import date
from pathlib import Path

import docx
import jsonschema
import pydantic
import regex
from lxml import etree, html, objectify
from PIL import Image


class Order(pydantic.BaseModel):
    count: int = pydantic.Field(gt=0)
    day: date


def main(input):
    return globals()[input["action"]](*input["arguments"])


def validate(fields):
    return Order(**fields).model_dump_json()


def schema_errors(value):
    schema = {"properties": {"size": {"$ref": "#/$defs/size"}}, "$defs": {"size": {"type": "integer"}}}
    return [error.message for error in jsonschema.Draft202012Validator(schema).iter_errors(value)]


def words(text):
    return regex.findall(r"\p{L}+", text)


def parse(text):
    return etree.fromstring(text).tag


def transform(folder, name):
    sheet = etree.XSLT(etree.parse(Path(__file__).with_name("join.xsl")))
    os.chdir(folder)
    tree = etree.parse(name)
    texts = [each.text for each in objectify.fromstring(etree.tostring(tree)).b]
    return [str(sheet(tree)), texts, html.tostring(html.fromstring("<p>x<br>y"), encoding="unicode")[3:-4]]


def jpeg():
    Image.new("RGB", (1, 1)).save(io.BytesIO(), "JPEG")


def document(path):
    picture = io.BytesIO()
    Image.new("RGB", (8, 4), "red").resize((4, 2)).save(picture, "PNG")
    written = docx.Document()
    written.add_paragraph("Café")
    written.add_picture(picture)
    written.save(path)
    read, image = docx.Document(path), Image.open(picture)
    return [read.paragraphs[0].text, len(read.inline_shapes), image.size, image.getpixel((0, 0))]
