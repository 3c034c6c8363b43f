import { defineConfig } from 'vitest/config';

// Most tests start the built CLI several times; the limit only catches a hang.
export default defineConfig({
  test: { include: ['tests/**/*.test.js'], testTimeout: 180_000, hookTimeout: 180_000, maxWorkers: '100%' },
});
