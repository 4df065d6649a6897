require("dotenv").config();
const axios = require("axios");
const yup = require("yup");
const toJsonSchema = require("./to-json-schema");

const client = axios.create({
  baseURL: process.env.SHOP_URL,
  headers: { Authorization: `Bearer ${process.env.SHOP_KEY}` },
});

module.exports = [
  {
    name: "shop_price",
    description: "Looks up a price.",
    category: "shop",
    functionType: "backend",
    parameters: toJsonSchema(yup.object({ item: yup.string().required() })),
    rerun: false,
    rerunWithDifferentParameters: true,
    postCallPrompt: "Offer to order it.",
    runCmd: async ({ item }, memory) => {
      const { data } = await client.get("/price", { params: { item } });
      const seen = [...(memory.seen ?? []), item];
      return { responseString: `${data.price} (seen: ${seen})`, memory: { seen } };
    },
  },
  {
    name: "shop_order",
    description: "Orders an item.",
    dangerous: true,
    parameters: toJsonSchema(yup.object({ item: yup.string().required() })),
    runCmd: async (order) => (await client.post("/orders", order)).data,
  },
];
