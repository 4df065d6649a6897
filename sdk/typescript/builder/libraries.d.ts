declare module "@bytecodealliance/wizer" {
  /** The path of the program. */
  const wizer: string;
  export default wizer;
}
