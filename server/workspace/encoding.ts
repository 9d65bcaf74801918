export * from '../base/encoding.ts';
