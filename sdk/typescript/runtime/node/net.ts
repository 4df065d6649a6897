// The part of node:net that needs no socket.

import { parseIPv4, parseIPv6 } from "./net/addresses.ts";
import { BlockList } from "./net/block-list.ts";

export const isIPv4 = (text: unknown): boolean => parseIPv4(String(text)) !== undefined;
export const isIPv6 = (text: unknown): boolean => parseIPv6(String(text)) !== undefined;

export function isIP(text: unknown): number {
  if (isIPv4(text)) return 4;
  return isIPv6(text) ? 6 : 0;
}

export { BlockList };
export default { BlockList, isIP, isIPv4, isIPv6 };
