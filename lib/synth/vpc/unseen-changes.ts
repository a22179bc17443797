import { symbolsIn } from '../../network/unknown-text';
import { AppIndex, Resource } from '../template/model';
import { STOCK_TYPES } from '../cdk-internals';
import { COREDNS_TYPE, NETWORK_TYPE, PROBE_TYPE } from '../../deploy/properties';

const RUNS_UNSEEN_CODE =
  /^(Custom::|AWS::CloudFormation::(CustomResource|Stack)$|AWS::ServiceCatalog::CloudFormationProvisionedProduct$)|::MODULE$/;
const UNDERSTOOD = [...Object.values(STOCK_TYPES), NETWORK_TYPE, PROBE_TYPE, COREDNS_TYPE];

/** The custom resources, and templates that are not in the app, which are handed one of the app's own IDs. */
export function unseenChangers(app: AppIndex, id: string): Resource[] {
  const handed = app.remember('unseen changers', () => {
    const changers = new Map<string, Resource[]>();
    const types = app.types.filter((type) => RUNS_UNSEEN_CODE.test(type) && !UNDERSTOOD.includes(type));
    for (const resource of app.ofType(...types).filter((candidate) => !app.nestedTemplate(candidate))) {
      symbolsIn(JSON.stringify(resource.all)).forEach((symbol) => changers.set(symbol, [...(changers.get(symbol) ?? []), resource]));
    }
    return changers;
  });
  return handed.get(id) ?? [];
}
