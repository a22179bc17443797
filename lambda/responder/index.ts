import { responder } from './respond';
import { SDK } from './sdk';
import { STEPS } from './steps';
import { SYSTEM_CLOCK } from '../../lib/util/clock';

export const handler = responder(STEPS, { aws: SDK, clock: SYSTEM_CLOCK, log: console.log });
