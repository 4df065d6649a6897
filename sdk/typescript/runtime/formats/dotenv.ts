// Stands in for dotenv. The environment comes from the operator, and `.env` files are hidden.

export const config = () => ({ parsed: {} });
export const configDotenv = config;
export default { config, configDotenv };
