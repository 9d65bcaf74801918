#!/usr/bin/env node
import { dispatch } from './cli/dispatch.ts';

await dispatch(process.argv.slice(2));
