// The parts of the app through which something that we cannot read may change a network or a cluster.
import { readUserData } from '../../cluster/boot/user-data';
import { AWS_AUTH_TYPE, COREDNS_TYPE, NETWORK_TYPE, PROBE_TYPE } from '../../formats/steps/properties';
import { Named } from '../../network/model';
import { symbolsIn } from '../../network/unknown-text';
import { indexBy } from '../../util/collections';
import { isAutomaticExport, STOCK_TYPES } from '../cdk-internals';
import { AppIndex, Resource } from '../template/model';

const RUNS_UNSEEN_CODE =
  /^(Custom::|AWS::CloudFormation::(CustomResource|Stack)$|AWS::ServiceCatalog::CloudFormationProvisionedProduct$)|::MODULE$/;
const UNDERSTOOD = [...Object.values(STOCK_TYPES), NETWORK_TYPE, PROBE_TYPE, AWS_AUTH_TYPE, COREDNS_TYPE];

/** The custom resources, and the templates that are not in the app. */
export function unseenCode(app: AppIndex): Resource[] {
  const types = app.types.filter((type) => RUNS_UNSEEN_CODE.test(type) && !UNDERSTOOD.includes(type));
  return app.remember('unseen code', () => app.ofType(...types).filter((resource) => !app.nestedTemplate(resource)));
}

/** What the app gives to unseen code, as JSON: the properties of its resource, and the environment of the function that serves it. */
export function inputsOf(resource: Resource): string {
  const { app } = resource.template;
  return app.remember(`inputs of ${resource.id}`, () => {
    const handler = app.resource(resource.get('ServiceToken'), 'AWS::Lambda::Function');
    return JSON.stringify([resource.all, handler?.get('Environment')]);
  });
}

/** The custom resources and outside templates to which the app gives this ID. We cannot see what they do with it. */
export const unseenChangers = (app: AppIndex, id: string): Resource[] =>
  mentioning(app, 'unseen code', id, () => unseenCode(app).map((resource) => [resource, inputsOf(resource)]));

/** What the app's instances run when they boot: their user data, and the commands and files in their metadata for cfn-init. */
export function scriptsIn(app: AppIndex): { resource: Resource; script: string }[] {
  const types = ['AWS::EC2::Instance', 'AWS::EC2::LaunchTemplate', 'AWS::AutoScaling::LaunchConfiguration', 'AWS::AutoScaling::AutoScalingGroup'];
  return app.remember('scripts', () => app.ofType(...types).map((resource) => {
    const userData = readUserData(resource.text('UserData') ?? resource.text('LaunchTemplateData', 'UserData') ?? '')?.text ?? '';
    return { resource, script: userData + JSON.stringify(resource.metadata('AWS::CloudFormation::Init') ?? '') };
  }));
}

/** The resources whose scripts mention this ID. A NAT instance often adds its own route in that way. */
export const scriptsMentioning = (app: AppIndex, id: string): Resource[] =>
  mentioning(app, 'scripts', id, () => scriptsIn(app).map(({ resource, script }) => [resource, script]));

function mentioning(app: AppIndex, kind: string, id: string, texts: () => [Resource, string][]): Resource[] {
  const mentions = app.remember(`mentions in ${kind}`, () => indexBy(
    texts().flatMap(([resource, text]) => [...symbolsIn(text), ...text.match(/\b(rtb|tgw-attach)-\w+/g) ?? []].map((name) => ({ resource, name }))),
    ({ name }) => name,
  ));
  return mentions.get(id)?.map(({ resource }) => resource) ?? [];
}

/** The export or SSM parameter through which the app offers a route table to other apps, if no stack of its own imports it. */
export function offerOf(app: AppIndex, tableId: string): Named | undefined {
  const isTheTable = (value: unknown) => JSON.stringify(value ?? '').includes(tableId);
  const offers = app.remember('exports by the user', () => app.templates.flatMap((template) =>
    template.exports().filter(({ output }) => !isAutomaticExport(output)).map((one) => ({ ...one, template }))));
  const exports = offers.filter(({ value }) => isTheTable(value()));
  if (exports.length > 0) evaluateUsersOfTables(app);
  const open = exports.find(({ template, name }) => !app.hasImported(template.environment, name));
  if (open) return { id: open.name, name: `export ${app.symbols.label(open.name)}` };
  const parameter = app.ofType('AWS::SSM::Parameter').find((candidate) => isTheTable(candidate.get('Value')));
  return parameter && { id: parameter.id, name: `SSM parameter ${parameter.name}` };
}

/** The index learns of an import when the property that holds it is evaluated. */
function evaluateUsersOfTables(app: AppIndex) {
  for (const user of app.ofType('AWS::EC2::Route', 'AWS::EC2::SubnetRouteTableAssociation', 'AWS::EC2::VPCEndpoint')) {
    user.get(user.type === 'AWS::EC2::VPCEndpoint' ? 'RouteTableIds' : 'RouteTableId');
  }
}
