import { COREDNS_TYPE, NETWORK_TYPE, PROBE_TYPE } from '../../deploy/properties';
import { symbolsIn } from '../../network/unknown-text';
import { STOCK_TYPES } from '../cdk-internals';
import { AppIndex, Resource } from '../template/model';

const RUNS_UNSEEN_CODE =
  /^(Custom::|AWS::CloudFormation::(CustomResource|Stack)$|AWS::ServiceCatalog::CloudFormationProvisionedProduct$)|::MODULE$/;
const UNDERSTOOD = [...Object.values(STOCK_TYPES), NETWORK_TYPE, PROBE_TYPE, COREDNS_TYPE];

/** The custom resources and outside templates to which the app gives this ID. We cannot see what they do with it. */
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
