// Stands in for `@deepseek-ai/dsh-credentials`. A reference is the name of a secret.

/** The references that the plugin has made, which are the secrets that it asks for. */
export const references = new Set<string>();

export const isCredentialRefName = (name: string): boolean => /^[A-Za-z_]\w*$/.test(name);

export function credentialRef(name: string): string {
  if (!isCredentialRefName(name)) throw new TypeError(`credential ref "${name}" must be the name of a variable`);
  references.add(name);
  return name;
}
