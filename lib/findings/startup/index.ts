import { badBootstrap } from './bad-bootstrap';
import { missingPermissions, untrustedHandler } from './missing-permissions';
import { retiredImageParameter } from './retired-image';
import { roleNotAdmitted } from './role-not-admitted';
import { unseenImages } from './unseen-images';
import { wrongOrder } from './wrong-order';

/** Only synth runs these, so none can fail a deployment. */
export const STARTUP_RULES = [retiredImageParameter, badBootstrap, roleNotAdmitted, missingPermissions, untrustedHandler, wrongOrder, unseenImages];
