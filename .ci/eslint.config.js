import js from '@eslint/js';
import stylistic from '@stylistic/eslint-plugin';
import globals from 'globals';

const markup = ['innerHTML', 'outerHTML', 'insertAdjacentHTML'];

export default [js.configs.recommended, {
  // The report's page opens in the browser that a cluster has, which may be years old.
  languageOptions: {ecmaVersion: 2019, globals: globals.browser},
  plugins: {stylistic},
  rules: {
    'eqeqeq': 'error',
    'no-eval': 'error',
    'no-restricted-properties': [
      'error',
      ...markup.map(property => ({property, message: "The program's text must stay text."})),
    ],
    'no-shadow': 'error',
    'no-var': 'error',
    'prefer-const': 'error',
    'stylistic/indent': ['error', 2],
    'stylistic/max-len': ['error', 100],
    'stylistic/quotes': ['error', 'single', {avoidEscape: true}],
    'stylistic/semi': 'error',
  },
}];
