/** The entry of the one bundle that the CLI and the library share. A module in it runs when it is first imported. */

export const cli = async () => {
  (await import('../support/forge-variables.ts')).withholdForgeVariables();
  return import('../cli/main.ts');
};
export const schema = () => import('../suite/schema.ts');
/** Not a promise, so that CommonJS programs can require() the package. */
export const library = (): typeof import('../index.ts') => require('../index.ts');
