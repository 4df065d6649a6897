const { convertSchema } = require("@sodaru/yup-to-json-schema");

module.exports = (schema) => convertSchema(schema);
