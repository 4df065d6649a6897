// Stands in for Node's modules and "toolcell" in a card, where only a handler would use them.
module.exports = {};
