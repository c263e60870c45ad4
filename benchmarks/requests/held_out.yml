# The held-out set of the benchmark `requests`: 219 requests for a rule on 14 invented tables.
#
# WHOEVER CHANGES THE READER OF SENTENCES MUST NOT OPEN OR SEARCH THIS FILE. If you are that person, stop here.
# Its figure says how dq does on wording that it was not written for, and means nothing once the rules fit it.
#
# The set is model-written and model-labelled, and was written without sight of dq's source, tests or docs.
# The benchmark verifies each clear request's label with its query and its planted fault.

tables:
  - name: dim_members
    sql: |
      select
        1000 + i as member_id,
        ['Ana', 'Ben', 'Chloe', 'Dev', 'Elif', 'Femi', 'Gus'][1 + i % 7] || ' ' || ['Moreau', 'Ito', 'Kowalski', 'Adeyemi', 'Lund'][1 + i % 5] as full_name,
        case when i % 15 <> 0 then 'member' || i || '@mailbox.example' end as email,
        case when i % 30 <> 0 then '555' || lpad((i * 7919)::varchar, 7, '0') end as phone,
        date '1960-02-11' + (i * 120)::int as date_of_birth,
        date '2021-01-04' + (i * 9)::int as joined_on,
        ['basic', 'plus', 'premium', 'basic', 'student'][1 + i % 5] as tier,
        case when i % 8 = 0 then 'cancelled' when i % 11 = 0 then 'frozen' else 'active' end as status,
        case when status = 'cancelled' then joined_on + (i % 16 * 20)::int end as cancelled_on,
        (case tier when 'basic' then 25 when 'plus' then 45 when 'premium' then 90 else 15 end)::decimal(6,2) as monthly_fee,
        lpad((2100 + i * 613)::varchar, 5, '0') as postal_code,
        case when i % 7 = 0 then 1000 + i // 7 end as referred_by,
        i % 6 as guest_passes
      from range(1, 121) r(i)
    requests:
      - text: no two members should have the same email
        kind: unique
        counterexamples: select count(*) from (select email from dim_members where email is not null group by all having count(*) > 1)
        plant: update dim_members set email = 'member1@mailbox.example' where member_id = 1002
      - text: Every member needs a full name.
        kind: required
        counterexamples: select count(*) from dim_members where full_name is null
        plant: update dim_members set full_name = null where member_id = 1003
      - text: check that emails look like real email addresses
        kind: format
        counterexamples: select count(*) from dim_members where email not like '%_@_%._%'
        plant: update dim_members set email = 'member4.mailbox.example' where member_id = 1004
      - text: Tier has to be basic, plus, premium or student.
        kind: one_of
        counterexamples: select count(*) from dim_members where tier not in ('basic', 'plus', 'premium', 'student')
        plant: update dim_members set tier = 'gold' where member_id = 1005
      - text: cancelled members must have a cancellation date
        kind: conditional
        counterexamples: select count(*) from dim_members where status = 'cancelled' and cancelled_on is null
        plant: update dim_members set cancelled_on = null where member_id = 1008
      - text: A member can't cancel before they joined.
        kind: order
        counterexamples: select count(*) from dim_members where cancelled_on < joined_on
        plant: update dim_members set cancelled_on = joined_on - 1 where member_id = 1024
      - text: Date of birth cannot be in the future
        kind: not_future
        counterexamples: select count(*) from dim_members where date_of_birth > current_date
        plant: update dim_members set date_of_birth = date '2091-05-01' where member_id = 1009
      - text: monthly fee should be between 15 and 90
        kind: range
        counterexamples: select count(*) from dim_members where monthly_fee not between 15 and 90
        plant: update dim_members set monthly_fee = 90.5 where member_id = 1002
      - text: Postal codes are exactly 5 digits.
        kind: format
        counterexamples: select count(*) from dim_members where not regexp_full_match(postal_code, '[0-9]{5}')
        plant: update dim_members set postal_code = '2713' where member_id = 1001
      - text: At most 5% of phone numbers can be missing.
        kind: tolerance
        counterexamples: select (avg((phone is null)::int) > 0.05)::int from dim_members
        plant: update dim_members set phone = null where member_id in (1001, 1002, 1003)
      - text: Nobody gets more than five guest passes.
        kind: range
        counterexamples: select count(*) from dim_members where guest_passes > 5
        plant: update dim_members set guest_passes = 6 where member_id = 1005
      - text: member_id is the primary key
        kind: unique
        counterexamples: select count(*) - count(distinct member_id) from dim_members
        plant: update dim_members set member_id = 1118 where member_id = 1119
      - text: referred_by must be an existing member id
        kind: reference
        counterexamples: select count(*) from dim_members where referred_by not in (select member_id from dim_members)
        plant: update dim_members set referred_by = 4242 where member_id = 1014
      - text: Alert me if the table has fewer than 100 rows.
        kind: row_count
        counterexamples: select (count(*) < 100)::int from dim_members
        plant: delete from dim_members where member_id > 1099
      - text: flag any status other than active, frozen or cancelled
        kind: one_of
        counterexamples: select count(*) from dim_members where status not in ('active', 'frozen', 'cancelled')
        plant: update dim_members set status = 'pending' where member_id = 1006
      - text: member details should be accurate
        kind: unclear
  - name: fct_class_bookings
    sql: |
      select
        50000 + i as booking_id,
        1001 + i % 60 as member_id,
        300 + (i - 1) // 12 as class_id,
        ['Spin', 'Yoga', 'HIIT', 'Pilates'][1 + class_id % 4] as class_name,
        timestamp '2024-03-01 07:00:00' + to_minutes(i * 95) as booked_at,
        timestamp '2024-03-15 09:00:00' + to_days((class_id - 300)::int) as starts_at,
        starts_at + to_minutes([30, 45, 60, 90][1 + class_id % 4]) as ends_at,
        date_diff('minute', starts_at, ends_at) as duration_minutes,
        i % 5 <> 0 as attended,
        case when attended and i % 3 <> 0 then 1 + i // 2 % 5 end as rating,
        i % 4 as credits_used,
        ['Maya', 'Theo', 'Ines'][1 + i % 3] as instructor,
        now()::timestamp - to_minutes(30 + i) as loaded_at
      from range(1, 181) r(i)
    requests:
      - text: Every booking must belong to a member in dim_members.
        kind: reference
        counterexamples: select count(*) from fct_class_bookings where member_id not in (select member_id from dim_members)
        plant: update fct_class_bookings set member_id = 77 where booking_id = 50003
      - text: a member can only book the same class id once
        kind: unique
        counterexamples: select count(*) from (select member_id, class_id from fct_class_bookings group by all having count(*) > 1)
        plant: update fct_class_bookings set member_id = 1002 where booking_id = 50002
      - text: Classes have to end after they start.
        kind: order
        counterexamples: select count(*) from fct_class_bookings where ends_at <= starts_at
        plant: update fct_class_bookings set ends_at = starts_at - interval 5 minute where booking_id = 50007
      - text: ratings go from 1 to 5
        kind: range
        counterexamples: select count(*) from fct_class_bookings where rating not between 1 and 5
        plant: update fct_class_bookings set rating = 0 where booking_id = 50001
      - text: If attended is false, rating should be empty.
        kind: conditional
        counterexamples: select count(*) from fct_class_bookings where not attended and rating is not null
        plant: update fct_class_bookings set rating = 4 where booking_id = 50010
      - text: credits used can't be negative
        kind: sign
        counterexamples: select count(*) from fct_class_bookings where credits_used < 0
        plant: update fct_class_bookings set credits_used = -1 where booking_id = 50004
      - text: Make sure the data was loaded within the last 24 hours.
        kind: freshness
        counterexamples: select (max(loaded_at) < now()::timestamp - interval 24 hour)::int from fct_class_bookings
        plant: update fct_class_bookings set loaded_at = loaded_at - interval 40 hour
      - text: instructor is mandatory
        kind: required
        counterexamples: select count(*) from fct_class_bookings where instructor is null
        plant: update fct_class_bookings set instructor = null where booking_id = 50011
      - text: Duration must be 30, 45, 60 or 90 minutes.
        kind: one_of
        counterexamples: select count(*) from fct_class_bookings where duration_minutes not in (30, 45, 60, 90)
        plant: update fct_class_bookings set duration_minutes = 50 where booking_id = 50012
      - text: booked_at <= starts_at
        kind: order
        counterexamples: select count(*) from fct_class_bookings where booked_at > starts_at
        plant: update fct_class_bookings set booked_at = starts_at + interval 10 minute where booking_id = 50013
      - text: Flag duplicate booking ids.
        kind: unique
        counterexamples: select count(*) from (select booking_id from fct_class_bookings where booking_id is not null group by all having count(*) > 1)
        plant: update fct_class_bookings set booking_id = 50014 where booking_id = 50015
      - text: warn me when a booking has no class name
        kind: required
        counterexamples: select count(*) from fct_class_bookings where class_name is null
        plant: update fct_class_bookings set class_name = null where booking_id = 50016
      - text: duration_minutes should equal the minutes between starts_at and ends_at
        kind: formula
        counterexamples: select count(*) from fct_class_bookings where duration_minutes <> date_diff('minute', starts_at, ends_at)
        plant: update fct_class_bookings set duration_minutes = 45 where booking_id = 50001
      - text: No booked at times later than now.
        kind: not_future
        counterexamples: select count(*) from fct_class_bookings where booked_at > now()::timestamp
        plant: update fct_class_bookings set booked_at = timestamp '2090-01-01 10:00:00' where booking_id = 50017
      - text: The room capacity must not be exceeded.
        kind: unclear
  - name: dim_suppliers
    sql: |
      select
        200 + i as supplier_id,
        'SUP-' || lpad(i::varchar, 4, '0') as supplier_code,
        ['Acme', 'Borealis', 'Cobalt', 'Delta', 'Evergreen', 'Fjord'][1 + i % 6] || ' ' || ['Metals', 'Plastics', 'Paper', 'Tools', 'Textiles', 'Foods', 'Glass'][1 + i % 7] as supplier_name,
        ['DE', 'US', 'FR', 'CN', 'US', 'PL'][1 + i % 6] as country,
        case when country = 'US' then ['OH', 'TX', 'CA', 'NY', 'WA'][1 + i % 5] end as state,
        case when country in ('DE', 'FR', 'PL') then country || (811000000 + i * 371) end as vat_number,
        case when i % 9 <> 0 then 'https://supplier' || i || '.example' end as website,
        'sales@supplier' || i || '.example' as contact_email,
        [0, 14, 30, 60, 90][1 + i % 5] as payment_terms_days,
        i % 7 <> 0 as is_approved,
        case when is_approved then ['jmeyer', 'lchen'][1 + i % 2] end as approved_by,
        round((i % 21) / 20, 2) as on_time_rate
      from range(1, 61) r(i)
    requests:
      - text: Supplier codes must start with SUP-
        kind: format
        counterexamples: select count(*) from dim_suppliers where supplier_code not like 'SUP-%'
        plant: update dim_suppliers set supplier_code = 'VEN-0003' where supplier_id = 203
      - text: country should be a 2-letter code
        kind: format
        counterexamples: select count(*) from dim_suppliers where not regexp_full_match(country, '[A-Za-z]{2}')
        plant: update dim_suppliers set country = 'FRA' where supplier_id = 202
      - text: State is required when the country is US.
        kind: conditional
        counterexamples: select count(*) from dim_suppliers where country = 'US' and state is null
        plant: update dim_suppliers set state = null where supplier_id = 201
      - text: VAT numbers must not repeat.
        kind: unique
        counterexamples: select count(*) from (select vat_number from dim_suppliers where vat_number is not null group by all having count(*) > 1)
        plant: update dim_suppliers set vat_number = 'FR811000742' where supplier_id = 208
      - text: make sure the website begins with https://
        kind: format
        counterexamples: select count(*) from dim_suppliers where website not like 'https://%'
        plant: update dim_suppliers set website = 'http://supplier4.example' where supplier_id = 204
      - text: Contact emails should be all lowercase.
        kind: format
        counterexamples: select count(*) from dim_suppliers where contact_email <> lower(contact_email)
        plant: update dim_suppliers set contact_email = 'Sales@supplier5.example' where supplier_id = 205
      - text: We never agree to payment terms longer than 90 days.
        kind: range
        counterexamples: select count(*) from dim_suppliers where payment_terms_days > 90
        plant: update dim_suppliers set payment_terms_days = 91 where supplier_id = 204
      - text: approved suppliers need approved_by filled in
        kind: conditional
        counterexamples: select count(*) from dim_suppliers where is_approved and approved_by is null
        plant: update dim_suppliers set approved_by = null where supplier_id = 206
      - text: on time rate is a fraction between 0 and 1
        kind: range
        counterexamples: select count(*) from dim_suppliers where on_time_rate not between 0 and 1
        plant: update dim_suppliers set on_time_rate = 1.05 where supplier_id = 220
      - text: Don't allow blank supplier names.
        kind: required
        counterexamples: select count(*) from dim_suppliers where supplier_name is null or trim(supplier_name) = ''
        plant: update dim_suppliers set supplier_name = null where supplier_id = 209
      - text: Each supplier code should appear only once
        kind: unique
        counterexamples: select count(*) from (select supplier_code from dim_suppliers where supplier_code is not null group by all having count(*) > 1)
        plant: update dim_suppliers set supplier_code = 'SUP-0010' where supplier_id = 211
      - text: this table should never be empty
        kind: row_count
        counterexamples: select (count(*) = 0)::int from dim_suppliers
        plant: delete from dim_suppliers
      - text: is_approved must always be set
        kind: required
        counterexamples: select count(*) from dim_suppliers where is_approved is null
        plant: update dim_suppliers set is_approved = null where supplier_id = 214
      - text: The supplier name can be up to 40 characters long.
        kind: format
        counterexamples: select count(*) from dim_suppliers where length(supplier_name) > 40
        plant: update dim_suppliers set supplier_name = 'Evergreen Industrial Fasteners and Sons Co' where supplier_id = 210
      - text: Flag suppliers that look risky.
        kind: unclear
  - name: fct_purchase_order_lines
    sql: |
      select
        'PO' || (70000 + (i - 1) // 3) as po_number,
        1 + (i - 1) % 3 as line_number,
        201 + (i - 1) // 3 % 50 as supplier_id,
        ['BLT', 'NUT', 'WSH', 'RIV'][1 + i % 4] || '-' || (1000 + i * 7 % 90) as sku,
        1 + i * 13 % 200 as quantity_ordered,
        case when i % 6 = 0 then 0 when i % 5 = 0 then quantity_ordered // 2 else quantity_ordered end as quantity_received,
        (0.05 + i % 40 * 1.25)::decimal(10,2) as unit_cost,
        (quantity_ordered * unit_cost)::decimal(12,2) as line_amount,
        ['EUR', 'USD', 'EUR', 'CNY'][1 + i % 4] as currency,
        date '2024-02-01' + ((i - 1) // 3)::int as order_date,
        case when quantity_received > 0 then order_date + (i % 61)::int end as delivery_date,
        case when line_amount > 5000 or i % 10 = 0 then 'k.brandt' end as approver
      from range(1, 181) r(i)
    requests:
      - text: PO number and line number together must be unique.
        kind: unique
        counterexamples: select count(*) from (select po_number, line_number from fct_purchase_order_lines group by all having count(*) > 1)
        plant: update fct_purchase_order_lines set line_number = 1 where po_number = 'PO70000' and line_number = 2
      - text: supplier ids should all exist in the suppliers table
        kind: reference
        counterexamples: select count(*) from fct_purchase_order_lines where supplier_id not in (select supplier_id from dim_suppliers)
        plant: update fct_purchase_order_lines set supplier_id = 999 where po_number = 'PO70001' and line_number = 1
      - text: Quantity ordered must be greater than zero.
        kind: sign
        counterexamples: select count(*) from fct_purchase_order_lines where quantity_ordered <= 0
        plant: update fct_purchase_order_lines set quantity_ordered = 0, line_amount = 0 where po_number = 'PO70001' and line_number = 3
      - text: we can't receive more than we ordered
        kind: order
        counterexamples: select count(*) from fct_purchase_order_lines where quantity_received > quantity_ordered
        plant: update fct_purchase_order_lines set quantity_received = quantity_ordered + 1 where po_number = 'PO70002' and line_number = 1
      - text: Line amount equals quantity ordered times unit cost.
        kind: formula
        counterexamples: select count(*) from fct_purchase_order_lines where line_amount <> quantity_ordered * unit_cost
        plant: update fct_purchase_order_lines set line_amount = line_amount + 1 where po_number = 'PO70002' and line_number = 2
      - text: only EUR, USD and CNY are allowed as currency
        kind: one_of
        counterexamples: select count(*) from fct_purchase_order_lines where currency not in ('EUR', 'USD', 'CNY')
        plant: update fct_purchase_order_lines set currency = 'GBP' where po_number = 'PO70002' and line_number = 3
      - text: The delivery date should be on or after the order date.
        kind: order
        counterexamples: select count(*) from fct_purchase_order_lines where delivery_date < order_date
        plant: update fct_purchase_order_lines set delivery_date = order_date - 1 where po_number = 'PO70003' and line_number = 2
      - text: Lines with an amount over 5000 need an approver.
        kind: conditional
        counterexamples: select count(*) from fct_purchase_order_lines where line_amount > 5000 and approver is null
        plant: update fct_purchase_order_lines set approver = null where line_amount = (select max(line_amount) from fct_purchase_order_lines)
      - text: sku must match ^[A-Z]{3}-[0-9]{4}$
        kind: format
        counterexamples: select count(*) from fct_purchase_order_lines where not regexp_full_match(sku, '[A-Z]{3}-[0-9]{4}')
        plant: update fct_purchase_order_lines set sku = 'NUT-101' where po_number = 'PO70004' and line_number = 1
      - text: Flag lines where the unit cost is zero or negative.
        kind: sign
        counterexamples: select count(*) from fct_purchase_order_lines where unit_cost <= 0
        plant: update fct_purchase_order_lines set unit_cost = 0, line_amount = 0 where po_number = 'PO70004' and line_number = 2
      - text: there must be an order date on every line
        kind: required
        counterexamples: select count(*) from fct_purchase_order_lines where order_date is null
        plant: update fct_purchase_order_lines set order_date = null where po_number = 'PO70004' and line_number = 3
      - text: Delivery should happen within 60 days of the order date.
        kind: date_gap
        counterexamples: select count(*) from fct_purchase_order_lines where delivery_date > order_date + 60
        plant: update fct_purchase_order_lines set delivery_date = order_date + 61 where po_number = 'PO70005' and line_number = 1
      - text: order dates shouldn't be after today
        kind: not_future
        counterexamples: select count(*) from fct_purchase_order_lines where order_date > current_date
        plant: update fct_purchase_order_lines set order_date = date '2088-03-01' where po_number = 'PO70005' and line_number = 3
      - text: SKU can't be null
        kind: required
        counterexamples: select count(*) from fct_purchase_order_lines where sku is null
        plant: update fct_purchase_order_lines set sku = null where po_number = 'PO70006' and line_number = 1
      - text: Line numbers start at 1.
        kind: range
        counterexamples: select count(*) from fct_purchase_order_lines where line_number < 1
        plant: update fct_purchase_order_lines set line_number = 0 where po_number = 'PO70007' and line_number = 1
      - text: quantity should be reasonable
        kind: unclear
  - name: stg_helpline__calls
    sql: |
      select
        'c-' || (90000 + i) as call_id,
        ['billing', 'technical', 'sales', 'retention'][1 + i % 4] as queue,
        case when i % 6 = 0 then 'outbound' else 'inbound' end as direction,
        case when i % 50 <> 0 then '+1415555' || lpad(i::varchar, 4, '0') end as caller_number,
        timestamp '2024-05-06 08:00:00' + to_minutes(i * 17) as started_at,
        i % 13 = 0 as is_abandoned,
        case when not is_abandoned then 40 + i % 12 end as agent_id,
        case when direction = 'outbound' then 0 else i * 30 % 930 end as wait_seconds,
        case when is_abandoned then 0 else 30 + i * 41 % 1500 end as talk_seconds,
        wait_seconds + talk_seconds as total_seconds,
        started_at + to_seconds(total_seconds) as ended_at,
        case when i % 3 = 1 and not is_abandoned then i % 11 end as csat_score,
        now()::timestamp - to_minutes(10 + i) as _synced_at
      from range(1, 201) r(i)
    requests:
      - text: call ids are unique
        kind: unique
        counterexamples: select count(*) from (select call_id from stg_helpline__calls where call_id is not null group by all having count(*) > 1)
        plant: update stg_helpline__calls set call_id = 'c-90001' where call_id = 'c-90002'
      - text: Direction is either inbound or outbound.
        kind: one_of
        counterexamples: select count(*) from stg_helpline__calls where direction not in ('inbound', 'outbound')
        plant: update stg_helpline__calls set direction = 'internal' where call_id = 'c-90003'
      - text: Unless the call was abandoned, it has to have an agent id.
        kind: conditional
        counterexamples: select count(*) from stg_helpline__calls where not is_abandoned and agent_id is null
        plant: update stg_helpline__calls set agent_id = null where call_id = 'c-90004'
      - text: total seconds = wait seconds + talk seconds
        kind: formula
        counterexamples: select count(*) from stg_helpline__calls where total_seconds <> wait_seconds + talk_seconds
        plant: update stg_helpline__calls set total_seconds = total_seconds + 5 where call_id = 'c-90005'
      - text: Alert me if wait_seconds goes above 900.
        kind: range
        counterexamples: select count(*) from stg_helpline__calls where wait_seconds > 900
        plant: update stg_helpline__calls set wait_seconds = 901, total_seconds = 901 + talk_seconds where call_id = 'c-90007'
      - text: CSAT score must be within 0-10
        kind: range
        counterexamples: select count(*) from stg_helpline__calls where csat_score not between 0 and 10
        plant: update stg_helpline__calls set csat_score = 11 where call_id = 'c-90010'
      - text: _synced_at should be no more than 6 hours old
        kind: freshness
        counterexamples: select (max(_synced_at) < now()::timestamp - interval 6 hour)::int from stg_helpline__calls
        plant: update stg_helpline__calls set _synced_at = _synced_at - interval 9 hour
      - text: Caller number should be filled in for at least 97% of calls.
        kind: tolerance
        counterexamples: select (avg((caller_number is not null)::int) < 0.97)::int from stg_helpline__calls
        plant: update stg_helpline__calls set caller_number = null where call_id in ('c-90001', 'c-90002', 'c-90003')
      - text: a call cannot end before it starts
        kind: order
        counterexamples: select count(*) from stg_helpline__calls where ended_at < started_at
        plant: update stg_helpline__calls set ended_at = started_at - interval 1 minute where call_id = 'c-90008'
      - text: For outbound calls the wait seconds must be 0.
        kind: conditional
        counterexamples: select count(*) from stg_helpline__calls where direction = 'outbound' and wait_seconds <> 0
        plant: update stg_helpline__calls set wait_seconds = 12, total_seconds = 12 + talk_seconds where call_id = 'c-90012'
      - text: Ensure each call is assigned a queue.
        kind: required
        counterexamples: select count(*) from stg_helpline__calls where queue is null
        plant: update stg_helpline__calls set queue = null where call_id = 'c-90009'
      - text: Caller numbers have to begin with a plus sign.
        kind: format
        counterexamples: select count(*) from stg_helpline__calls where caller_number not like '+%'
        plant: update stg_helpline__calls set caller_number = '14155550011' where call_id = 'c-90011'
      - text: no negative talk time
        kind: sign
        counterexamples: select count(*) from stg_helpline__calls where talk_seconds < 0
        plant: update stg_helpline__calls set talk_seconds = -1, total_seconds = wait_seconds - 1 where call_id = 'c-90014'
      - text: No more than 10% of calls should be abandoned.
        kind: tolerance
        counterexamples: select (avg(is_abandoned::int) > 0.1)::int from stg_helpline__calls
        plant: update stg_helpline__calls set is_abandoned = true where call_id in ('c-90001', 'c-90002', 'c-90003', 'c-90004', 'c-90005', 'c-90006')
      - text: We expect at least 150 calls in here.
        kind: row_count
        counterexamples: select (count(*) < 150)::int from stg_helpline__calls
        plant: delete from stg_helpline__calls where call_id > 'c-90149'
      - text: Calls shouldn't take too long.
        kind: unclear
  - name: property_listings
    sql: |
      select
        880000 + i as listing_id,
        'ML' || (81900000 + i * 13) as mls_number,
        ['house', 'condo', 'townhouse', 'house', 'land'][1 + i % 5] as property_type,
        case when property_type <> 'land' then i % 11 end as bedrooms,
        case when property_type <> 'land' then 450 + i * 37 % 3500 end as living_area_sqft,
        10000 + (i - 1) * 9500 as list_price,
        case when i % 4 = 0 then 'Sold' when i % 9 = 0 then 'Pending' when i % 14 = 0 then 'Withdrawn' else 'Active' end as listing_status,
        case when listing_status = 'Sold' then list_price + (i % 7 - 3) * 2000 end as sale_price,
        date '2023-01-01' + ((i - 1) * 3)::int as listed_date,
        case when listing_status = 'Sold' then listed_date + (i % 80)::int end as sold_date,
        case when property_type <> 'land' then 1850 + (i - 1) * 7 % 174 end as year_built,
        round(37.1 + i * 0.004, 4) as latitude,
        'agent' || i % 17 || '@keystone.example' as agent_email,
        case when property_type = 'condo' then 150 + i else 0 end as hoa_fee
      from range(1, 141) r(i)
    requests:
      - text: The same MLS number must not be used for two listings.
        kind: unique
        counterexamples: select count(*) from (select mls_number from property_listings where mls_number is not null group by all having count(*) > 1)
        plant: update property_listings set mls_number = 'ML81900013' where listing_id = 880002
      - text: 'Valid property types: house, condo, townhouse, land'
        kind: one_of
        counterexamples: select count(*) from property_listings where property_type not in ('house', 'condo', 'townhouse', 'land')
        plant: update property_listings set property_type = 'duplex' where listing_id = 880003
      - text: list price has to be at least $10,000
        kind: range
        counterexamples: select count(*) from property_listings where list_price < 10000
        plant: update property_listings set list_price = 9999 where listing_id = 880001
      - text: When the status is Sold there should be a sale price.
        kind: conditional
        counterexamples: select count(*) from property_listings where listing_status = 'Sold' and sale_price is null
        plant: update property_listings set sale_price = null where listing_id = 880004
      - text: only sold listings can have a sold date
        kind: conditional
        counterexamples: select count(*) from property_listings where listing_status <> 'Sold' and sold_date is not null
        plant: update property_listings set sold_date = listed_date + 10 where listing_id = 880005
      - text: Flag rows where the sold date is earlier than the listed date.
        kind: order
        counterexamples: select count(*) from property_listings where sold_date < listed_date
        plant: update property_listings set sold_date = listed_date - 2 where listing_id = 880008
      - text: Year built can't be before 1850.
        kind: range
        counterexamples: select count(*) from property_listings where year_built < 1850
        plant: update property_listings set year_built = 1849 where listing_id = 880006
      - text: latitude between -90 and 90
        kind: range
        counterexamples: select count(*) from property_listings where latitude not between -90 and 90
        plant: update property_listings set latitude = 90.2 where listing_id = 880007
      - text: All agent emails should end with @keystone.example
        kind: format
        counterexamples: select count(*) from property_listings where agent_email not like '%@keystone.example'
        plant: update property_listings set agent_email = 'agent9@webmail.example' where listing_id = 880009
      - text: Living area, if given, must be positive.
        kind: sign
        counterexamples: select count(*) from property_listings where living_area_sqft <= 0
        plant: update property_listings set living_area_sqft = 0 where listing_id = 880010
      - text: A listing without a list price is an error.
        kind: required
        counterexamples: select count(*) from property_listings where list_price is null
        plant: update property_listings set list_price = null where listing_id = 880011
      - text: tell me about anything with more than 10 bedrooms
        kind: range
        counterexamples: select count(*) from property_listings where bedrooms > 10
        plant: update property_listings set bedrooms = 11 where listing_id = 880012
      - text: Condos must have an HOA fee above 0.
        kind: conditional
        counterexamples: select count(*) from property_listings where property_type = 'condo' and hoa_fee <= 0
        plant: update property_listings set hoa_fee = 0 where listing_id = 880016
      - text: No listed dates before 2023-01-01.
        kind: range
        counterexamples: select count(*) from property_listings where listed_date < date '2023-01-01'
        plant: update property_listings set listed_date = date '2022-12-31' where listing_id = 880001
      - text: listing_status should be populated for all rows
        kind: required
        counterexamples: select count(*) from property_listings where listing_status is null
        plant: update property_listings set listing_status = null where listing_id = 880013
      - text: the number of bathrooms must be at least 1
        kind: unclear
  - name: fct_payslips
    sql: |
      select
        7000 + i as payslip_id,
        'E' || lpad((1 + (i - 1) % 30)::varchar, 5, '0') as employee_number,
        make_date(2024, 1 + (i - 1) // 30, 1) as period_start,
        last_day(period_start) as period_end,
        period_end + (i % 4)::int as pay_date,
        case when i % 3 = 0 then 'hourly' else 'salaried' end as pay_type,
        case when pay_type = 'hourly' then 60 + i % 15 * 10 + 20 end as hours_worked,
        (1800 + i * 97 % 4200)::decimal(10,2) as gross_pay,
        (gross_pay * (i % 6) / 10)::decimal(10,2) as tax_withheld,
        (i % 5 * 40)::decimal(10,2) as deductions,
        gross_pay - tax_withheld - deductions as net_pay,
        'NL' || (10 + i % 30) || 'BANK0' || (417164300 + i % 30) as iban,
        'EUR' as currency
      from range(1, 151) r(i)
    requests:
      - text: Net pay should be gross pay minus tax withheld minus deductions.
        kind: formula
        counterexamples: select count(*) from fct_payslips where net_pay <> gross_pay - tax_withheld - deductions
        plant: update fct_payslips set net_pay = net_pay - 10 where payslip_id = 7001
      - text: one payslip per employee per period start
        kind: unique
        counterexamples: select count(*) from (select employee_number, period_start from fct_payslips group by all having count(*) > 1)
        plant: update fct_payslips set employee_number = 'E00001' where payslip_id = 7002
      - text: Net pay must never exceed gross pay.
        kind: order
        counterexamples: select count(*) from fct_payslips where net_pay > gross_pay
        plant: update fct_payslips set net_pay = gross_pay + 1 where payslip_id = 7003
      - text: check period_end is after period_start
        kind: order
        counterexamples: select count(*) from fct_payslips where period_end <= period_start
        plant: update fct_payslips set period_end = period_start - 1 where payslip_id = 7004
      - text: Hours worked is required for hourly staff.
        kind: conditional
        counterexamples: select count(*) from fct_payslips where pay_type = 'hourly' and hours_worked is null
        plant: update fct_payslips set hours_worked = null where payslip_id = 7006
      - text: Currency is always EUR.
        kind: constant
        counterexamples: select count(*) from fct_payslips where currency <> 'EUR'
        plant: update fct_payslips set currency = 'USD' where payslip_id = 7005
      - text: IBANs should be 18 characters
        kind: format
        counterexamples: select count(*) from fct_payslips where length(iban) <> 18
        plant: update fct_payslips set iban = 'NL17BANK041716430' where payslip_id = 7007
      - text: An employee number is the letter E followed by five digits.
        kind: format
        counterexamples: select count(*) from fct_payslips where not regexp_full_match(employee_number, 'E[0-9]{5}')
        plant: update fct_payslips set employee_number = 'E0000X' where payslip_id = 7008
      - text: Deductions should be zero or more.
        kind: sign
        counterexamples: select count(*) from fct_payslips where deductions < 0
        plant: update fct_payslips set deductions = -5, net_pay = gross_pay - tax_withheld + 5 where payslip_id = 7010
      - text: tax withheld can be at most 50% of gross pay
        kind: formula
        counterexamples: select count(*) from fct_payslips where tax_withheld > gross_pay * 0.5
        plant: update fct_payslips set tax_withheld = gross_pay * 0.55, net_pay = gross_pay * 0.45 - deductions where payslip_id = 7011
      - text: I need the pay date to always be there
        kind: required
        counterexamples: select count(*) from fct_payslips where pay_date is null
        plant: update fct_payslips set pay_date = null where payslip_id = 7012
      - text: Hours worked are capped at 200.
        kind: range
        counterexamples: select count(*) from fct_payslips where hours_worked > 200
        plant: update fct_payslips set hours_worked = 201 where payslip_id = 7009
      - text: pay_type in ('hourly', 'salaried')
        kind: one_of
        counterexamples: select count(*) from fct_payslips where pay_type not in ('hourly', 'salaried')
        plant: update fct_payslips set pay_type = 'commission' where payslip_id = 7013
      - text: Nobody should be paid before the period ends.
        kind: order
        counterexamples: select count(*) from fct_payslips where pay_date < period_end
        plant: update fct_payslips set pay_date = period_end - 1 where payslip_id = 7014
      - text: Report payslips with a missing IBAN.
        kind: required
        counterexamples: select count(*) from fct_payslips where iban is null
        plant: update fct_payslips set iban = null where payslip_id = 7015
      - text: The date has to be correct.
        kind: unclear
  - name: coldchain_readings
    sql: |
      select
        i as reading_id,
        'S' || (101 + (i - 1) % 8) as sensor_id,
        timestamp '2024-09-10 00:00:00' + to_hours((i - 1) // 8) as recorded_at,
        case when (i - 1) % 8 < 5 then 'fridge' else 'freezer' end as unit_type,
        case when unit_type = 'fridge' then 2 + i % 13 * 0.5 else -30 + i % 13 end as temperature_c,
        case when i % 64 <> 0 then i * 5 % 105 end as humidity_pct,
        10 + i % 91 as battery_level,
        (i % 10 = 0)::int as door_open,
        '2.' || i % 8 || '.' || i % 2 as firmware_version,
        ['LDN', 'MAN', 'BHX', 'GLA'][1 + i % 4] as site_code,
        case when i % 48 = 0 then 'E17' end as error_code,
        now()::timestamp - to_minutes(5 + i) as ingested_at
      from range(1, 193) r(i)
    requests:
      - text: There shouldn't be two readings for the same sensor and recorded_at.
        kind: unique
        counterexamples: select count(*) from (select sensor_id, recorded_at from coldchain_readings group by all having count(*) > 1)
        plant: update coldchain_readings set sensor_id = 'S101' where reading_id = 2
      - text: Temperature must stay between -30 and 8 degrees.
        kind: range
        counterexamples: select count(*) from coldchain_readings where temperature_c not between -30 and 8
        plant: update coldchain_readings set temperature_c = 8.5 where reading_id = 3
      - text: freezer temperatures have to be -18 or lower
        kind: conditional
        counterexamples: select count(*) from coldchain_readings where unit_type = 'freezer' and temperature_c > -18
        plant: update coldchain_readings set temperature_c = -17 where reading_id = 6
      - text: Humidity is a percentage, so 0 to 100.
        kind: range
        counterexamples: select count(*) from coldchain_readings where humidity_pct not between 0 and 100
        plant: update coldchain_readings set humidity_pct = 101 where reading_id = 4
      - text: notify me when battery level drops below 10
        kind: range
        counterexamples: select count(*) from coldchain_readings where battery_level < 10
        plant: update coldchain_readings set battery_level = 9 where reading_id = 5
      - text: door_open can only be 0 or 1
        kind: one_of
        counterexamples: select count(*) from coldchain_readings where door_open not in (0, 1)
        plant: update coldchain_readings set door_open = 2 where reading_id = 7
      - text: The latest ingested_at must be within the past 2 hours.
        kind: freshness
        counterexamples: select (max(ingested_at) < now()::timestamp - interval 2 hour)::int from coldchain_readings
        plant: update coldchain_readings set ingested_at = ingested_at - interval 4 hour
      - text: humidity may be null in up to 2% of rows
        kind: tolerance
        counterexamples: select (avg((humidity_pct is null)::int) > 0.02)::int from coldchain_readings
        plant: update coldchain_readings set humidity_pct = null where reading_id in (1, 2)
      - text: Site codes must be uppercase.
        kind: format
        counterexamples: select count(*) from coldchain_readings where site_code <> upper(site_code)
        plant: update coldchain_readings set site_code = 'ldn' where reading_id = 8
      - text: We always need a temperature.
        kind: required
        counterexamples: select count(*) from coldchain_readings where temperature_c is null
        plant: update coldchain_readings set temperature_c = null where reading_id = 9
      - text: Reject readings recorded in the future.
        kind: not_future
        counterexamples: select count(*) from coldchain_readings where recorded_at > now()::timestamp
        plant: update coldchain_readings set recorded_at = timestamp '2085-09-10 00:00:00' where reading_id = 10
      - text: Row count should be between 100 and 500.
        kind: row_count
        counterexamples: select (count(*) not between 100 and 500)::int from coldchain_readings
        plant: delete from coldchain_readings where reading_id > 99
      - text: 'sensor id: not null'
        kind: required
        counterexamples: select count(*) from coldchain_readings where sensor_id is null
        plant: update coldchain_readings set sensor_id = null where reading_id = 11
      - text: recorded_at should not be later than ingested_at
        kind: order
        counterexamples: select count(*) from coldchain_readings where recorded_at > ingested_at
        plant: update coldchain_readings set ingested_at = recorded_at - interval 1 hour where reading_id = 12
      - text: Let me know if anything unusual happens with the sensors.
        kind: unclear
  - name: dim_books
    sql: |
      select
        i as book_id,
        (9780140000000 + i * 1237)::varchar as isbn,
        ['The Salt', 'A Winter', 'Last', 'Paper', 'Quiet'][1 + i % 5] || ' ' || ['Road', 'Garden', 'Letter', 'Harbour', 'Machine', 'Orchard', 'Hour'][1 + i % 7] as title,
        case when i % 25 <> 0 then ['R. Okoye', 'M. Lindgren', 'T. Basu', 'C. Ferreira'][1 + i % 4] end as author_name,
        ['hardback', 'paperback', 'ebook', 'audiobook'][1 + i % 4] as book_format,
        case when book_format <> 'audiobook' then 1 + (i - 1) * 29 % 900 end as page_count,
        ['en', 'en', 'fr', 'es', 'de'][1 + i % 5] as language_code,
        date '1990-03-01' + (i * 115)::int as published_date,
        1 + i % 8 as copies_owned,
        least(i % 5, copies_owned) as copies_on_loan,
        copies_owned - copies_on_loan as copies_available,
        case when book_format in ('hardback', 'paperback') then 'F' || (1 + i % 3) || '-' || (10 + i % 40) end as shelf_location,
        (4.99 + i % 30 * 5)::decimal(6,2) as replacement_cost
      from range(1, 101) r(i)
    requests:
      - text: An ISBN has 13 digits.
        kind: format
        counterexamples: select count(*) from dim_books where not regexp_full_match(isbn, '[0-9]{13}')
        plant: update dim_books set isbn = '978014000123' where book_id = 1
      - text: check for duplicate ISBNs
        kind: unique
        counterexamples: select count(*) from (select isbn from dim_books where isbn is not null group by all having count(*) > 1)
        plant: update dim_books set isbn = '9780140002474' where book_id = 3
      - text: Titles are required.
        kind: required
        counterexamples: select count(*) from dim_books where title is null
        plant: update dim_books set title = null where book_id = 4
      - text: The format should be one of hardback, paperback, ebook, audiobook.
        kind: one_of
        counterexamples: select count(*) from dim_books where book_format not in ('hardback', 'paperback', 'ebook', 'audiobook')
        plant: update dim_books set book_format = 'dvd' where book_id = 5
      - text: Copies on loan and copies available should add up to copies owned.
        kind: formula
        counterexamples: select count(*) from dim_books where copies_on_loan + copies_available <> copies_owned
        plant: update dim_books set copies_available = copies_available + 1 where book_id = 6
      - text: copies on loan is less than or equal to copies owned
        kind: order
        counterexamples: select count(*) from dim_books where copies_on_loan > copies_owned
        plant: update dim_books set copies_on_loan = copies_owned + 1 where book_id = 7
      - text: Ebooks shouldn't have a shelf location.
        kind: conditional
        counterexamples: select count(*) from dim_books where book_format = 'ebook' and shelf_location is not null
        plant: update dim_books set shelf_location = 'F1-12' where book_id = 2
      - text: page count must be present except for audiobooks
        kind: conditional
        counterexamples: select count(*) from dim_books where book_format <> 'audiobook' and page_count is null
        plant: update dim_books set page_count = null where book_id = 8
      - text: A book can't have a published date that hasn't happened yet.
        kind: not_future
        counterexamples: select count(*) from dim_books where published_date > current_date
        plant: update dim_books set published_date = date '2094-01-01' where book_id = 9
      - text: Fewer than 5 percent of books may lack an author name.
        kind: tolerance
        counterexamples: select (avg((author_name is null)::int) >= 0.05)::int from dim_books
        plant: update dim_books set author_name = null where book_id in (1, 2)
      - text: replacement cost under 150
        kind: range
        counterexamples: select count(*) from dim_books where replacement_cost >= 150
        plant: update dim_books set replacement_cost = 150 where book_id = 10
      - text: We own at least one copy of every book.
        kind: range
        counterexamples: select count(*) from dim_books where copies_owned < 1
        plant: update dim_books set copies_owned = 0, copies_available = 0 where book_id = 15
      - text: Titles must not have leading or trailing spaces.
        kind: format
        counterexamples: select count(*) from dim_books where title <> trim(title)
        plant: update dim_books set title = title || ' ' where book_id = 11
      - text: language_code should be in lower case
        kind: format
        counterexamples: select count(*) from dim_books where language_code <> lower(language_code)
        plant: update dim_books set language_code = 'FR' where book_id = 12
      - text: Verify that book id has no duplicates.
        kind: unique
        counterexamples: select count(*) from (select book_id from dim_books where book_id is not null group by all having count(*) > 1)
        plant: update dim_books set book_id = 98 where book_id = 99
      - text: copies must be less than the limit
        kind: unclear
  - name: fct_library_loans
    sql: |
      select
        30000 + i as loan_id,
        1 + i * 7 % 100 as book_id,
        lpad((40000 + i % 55)::varchar, 8, '0') as card_number,
        ['Central', 'Eastside', 'Old Town', 'Mobile'][1 + i % 4] as branch,
        date '2024-01-08' + i::int as checkout_date,
        checkout_date + 21 as due_date,
        case when i % 17 = 0 then 'lost' when i % 4 = 0 then 'on_loan' else 'returned' end as loan_status,
        case when loan_status = 'returned' then checkout_date + (i % 35)::int end as return_date,
        i % 4 as renewals,
        (case when return_date > due_date then (return_date - due_date) * 0.25 else 0 end)::decimal(6,2) as fine_amount,
        (case when i % 2 = 0 then fine_amount else 0 end)::decimal(6,2) as fine_paid,
        now()::timestamp - to_hours(1 + i) as updated_at
      from range(1, 171) r(i)
    requests:
      - text: Each loan's book id has to be in dim_books.
        kind: reference
        counterexamples: select count(*) from fct_library_loans where book_id not in (select book_id from dim_books)
        plant: update fct_library_loans set book_id = 555 where loan_id = 30001
      - text: The due date is 21 days after the checkout date.
        kind: formula
        counterexamples: select count(*) from fct_library_loans where due_date <> checkout_date + 21
        plant: update fct_library_loans set due_date = due_date + 1 where loan_id = 30002
      - text: books can't be returned before they are checked out
        kind: order
        counterexamples: select count(*) from fct_library_loans where return_date < checkout_date
        plant: update fct_library_loans set return_date = checkout_date - 1 where loan_id = 30003
      - text: If loan status is returned then return date is not null.
        kind: conditional
        counterexamples: select count(*) from fct_library_loans where loan_status = 'returned' and return_date is null
        plant: update fct_library_loans set return_date = null where loan_id = 30005
      - text: max 3 renewals
        kind: range
        counterexamples: select count(*) from fct_library_loans where renewals > 3
        plant: update fct_library_loans set renewals = 4 where loan_id = 30007
      - text: Fine amounts are never below zero.
        kind: sign
        counterexamples: select count(*) from fct_library_loans where fine_amount < 0
        plant: update fct_library_loans set fine_amount = -0.25, fine_paid = -0.25 where loan_id = 30006
      - text: Fine paid shouldn't be higher than the fine amount.
        kind: order
        counterexamples: select count(*) from fct_library_loans where fine_paid > fine_amount
        plant: update fct_library_loans set fine_paid = fine_amount + 0.5 where loan_id = 30009
      - text: Branch must be Central, Eastside, Old Town or Mobile
        kind: one_of
        counterexamples: select count(*) from fct_library_loans where branch not in ('Central', 'Eastside', 'Old Town', 'Mobile')
        plant: update fct_library_loans set branch = 'Westside' where loan_id = 30010
      - text: card numbers should contain digits only
        kind: format
        counterexamples: select count(*) from fct_library_loans where not regexp_full_match(card_number, '[0-9]+')
        plant: update fct_library_loans set card_number = '0004001A' where loan_id = 30011
      - text: No loan without a card number.
        kind: required
        counterexamples: select count(*) from fct_library_loans where card_number is null
        plant: update fct_library_loans set card_number = null where loan_id = 30012
      - text: Warn me if the table hasn't been updated in 3 days.
        kind: freshness
        counterexamples: select (max(updated_at) < now()::timestamp - interval 3 day)::int from fct_library_loans
        plant: update fct_library_loans set updated_at = updated_at - interval 4 day
      - text: One row per loan id.
        kind: unique
        counterexamples: select count(*) from (select loan_id from fct_library_loans where loan_id is not null group by all having count(*) > 1)
        plant: update fct_library_loans set loan_id = 30012 where loan_id = 30013
      - text: checkout date and due date must both be filled in
        kind: required
        counterexamples: select count(*) from fct_library_loans where checkout_date is null or due_date is null
        plant: update fct_library_loans set due_date = null where loan_id = 30014
      - text: The return date has to be today or earlier.
        kind: not_future
        counterexamples: select count(*) from fct_library_loans where return_date > current_date
        plant: update fct_library_loans set return_date = date '2087-06-01' where loan_id = 30015
      - text: Overdue loans should be followed up by staff.
        kind: unclear
  - name: stg_voltway__charging_sessions
    sql: |
      select
        md5('s' || i) as session_id,
        'CH' || (10 + i % 20) as charger_id,
        ['CCS', 'Type2', 'CHAdeMO', 'CCS'][1 + i % 4] as connector_type,
        timestamp '2024-06-03 05:00:00' + to_minutes(i * 73) as plugged_in_at,
        plugged_in_at + to_minutes(15 + i * 11 % 400) as unplugged_at,
        i * 3 % 70 as start_soc,
        least(100, start_soc + i % 9 * 10) as end_soc,
        ((end_soc - start_soc) * 0.6)::decimal(6,2) as energy_kwh,
        [0.25, 0.45, 0.79][1 + i % 3] as price_per_kwh,
        (energy_kwh * price_per_kwh)::decimal(8,2) as total_cost,
        ['app', 'rfid', 'card', 'app', 'app'][1 + i % 5] as payment_method,
        case when payment_method = 'rfid' then upper(substr(md5('t' || i), 1, 8)) end as rfid_tag,
        case when i % 40 = 0 then 'fault' else ['user', 'full', 'user'][1 + i % 3] end as stop_reason
      from range(1, 161) r(i)
    requests:
      - text: Session IDs have to be distinct.
        kind: unique
        counterexamples: select count(*) from (select session_id from stg_voltway__charging_sessions where session_id is not null group by all having count(*) > 1)
        plant: update stg_voltway__charging_sessions set session_id = md5('s1') where session_id = 'fac989447cad2edbc89fbcba70003b36'
      - text: unplugged_at must come after plugged_in_at
        kind: order
        counterexamples: select count(*) from stg_voltway__charging_sessions where unplugged_at <= plugged_in_at
        plant: update stg_voltway__charging_sessions set unplugged_at = plugged_in_at - interval 2 minute where session_id = 'c0828e0381730befd1f7a025057c74fb'
      - text: End SOC should be at least the start SOC.
        kind: order
        counterexamples: select count(*) from stg_voltway__charging_sessions where end_soc < start_soc
        plant: update stg_voltway__charging_sessions set end_soc = start_soc - 1 where session_id = '7e7cb6814b74d6596098fc80127569a5'
      - text: total cost should match energy kwh * price per kwh, give or take a cent
        kind: formula
        counterexamples: select count(*) from stg_voltway__charging_sessions where abs(total_cost - energy_kwh * price_per_kwh) > 0.01
        plant: update stg_voltway__charging_sessions set total_cost = total_cost + 0.5 where session_id = '437f57809f82b9e2947f70fd488eb536'
      - text: We only support CCS, Type2 and CHAdeMO connectors.
        kind: one_of
        counterexamples: select count(*) from stg_voltway__charging_sessions where connector_type not in ('CCS', 'Type2', 'CHAdeMO')
        plant: update stg_voltway__charging_sessions set connector_type = 'NACS' where session_id = '425db905039f7a6559ce1115efa7d397'
      - text: Sessions paid by rfid must include an RFID tag.
        kind: conditional
        counterexamples: select count(*) from stg_voltway__charging_sessions where payment_method = 'rfid' and rfid_tag is null
        plant: update stg_voltway__charging_sessions set rfid_tag = null where session_id = '8ddf878039b70767c4a5bcf4f0c4f65e'
      - text: Price per kWh should be no lower than 0.25 and no higher than 0.79.
        kind: range
        counterexamples: select count(*) from stg_voltway__charging_sessions where price_per_kwh not between 0.25 and 0.79
        plant: update stg_voltway__charging_sessions set price_per_kwh = 0.8 where session_id = '03e04301b15a7969eae9d94821cc8222'
      - text: energy must be non-negative
        kind: sign
        counterexamples: select count(*) from stg_voltway__charging_sessions where energy_kwh < 0
        plant: update stg_voltway__charging_sessions set energy_kwh = -0.1 where session_id = 'ebea9452dff950c21d05e8206baf4b68'
      - text: end_soc can't go over 100
        kind: range
        counterexamples: select count(*) from stg_voltway__charging_sessions where end_soc > 100
        plant: update stg_voltway__charging_sessions set end_soc = 101 where session_id = '3e8d88fdd85d7153525e0647cdd97686'
      - text: Please check that the charger id is never missing.
        kind: required
        counterexamples: select count(*) from stg_voltway__charging_sessions where charger_id is null
        plant: update stg_voltway__charging_sessions set charger_id = null where session_id = '2b3357d90b70edb1773bba13390166c1'
      - text: Stop reason should be 'fault' in less than 5% of sessions.
        kind: tolerance
        counterexamples: select (avg((stop_reason = 'fault')::int) >= 0.05)::int from stg_voltway__charging_sessions
        plant: update stg_voltway__charging_sessions set stop_reason = 'fault' where session_id in ('8ddf878039b70767c4a5bcf4f0c4f65e', 'fac989447cad2edbc89fbcba70003b36', 'c0828e0381730befd1f7a025057c74fb', '7e7cb6814b74d6596098fc80127569a5', '437f57809f82b9e2947f70fd488eb536')
      - text: charger ids look like CH followed by 2 digits
        kind: format
        counterexamples: select count(*) from stg_voltway__charging_sessions where not regexp_full_match(charger_id, 'CH[0-9]{2}')
        plant: update stg_voltway__charging_sessions set charger_id = 'CH7' where session_id = 'e744f97eb579be2c86132824e8f4787e'
      - text: The gap between plugged in and unplugged can't be more than 12 hours.
        kind: date_gap
        counterexamples: select count(*) from stg_voltway__charging_sessions where unplugged_at > plugged_in_at + interval 12 hour
        plant: update stg_voltway__charging_sessions set unplugged_at = plugged_in_at + interval 13 hour where session_id = '3dfae9d68590fef9704a6a3ddabe6313'
      - text: Payment method should never be 'cash'.
        kind: one_of
        counterexamples: select count(*) from stg_voltway__charging_sessions where payment_method = 'cash'
        plant: update stg_voltway__charging_sessions set payment_method = 'cash' where session_id = 'f38672fc0f5a142d5387292c0f66e264'
      - text: there should be more than 50 sessions
        kind: row_count
        counterexamples: select (count(*) <= 50)::int from stg_voltway__charging_sessions
        plant: delete from stg_voltway__charging_sessions where rowid >= 50
      - text: SOC should be high enough.
        kind: unclear
  - name: job_applications
    sql: |
      select
        60000 + i as application_id,
        'cand' || (1 + (i - 1) % 110) || '@inbox.example' as candidate_email,
        10 + i % 12 as job_id,
        ['referral', 'linkedin', 'careers_page', 'agency', 'linkedin'][1 + i % 5] as source,
        case when source = 'referral' then ['Jo Park', 'Sam Reid', 'Ali Noor'][1 + i % 3] end as referrer_name,
        timestamp '2024-02-05 09:00:00' + to_hours(i * 13) as applied_at,
        case when i % 15 = 0 then 'hired' when i % 4 = 0 then 'rejected' when i % 3 = 0 then 'interview' else 'screening' end as stage,
        case when stage = 'rejected' then ['experience', 'salary', 'location'][1 + i % 3] end as rejection_reason,
        case when stage in ('hired', 'interview') then 1 + i // 3 % 4 end as interview_score,
        40000 + i % 12 * 5000 as salary_min,
        salary_min + i % 3 * 7500 as salary_max,
        case when stage = 'hired' then salary_min + i % 2 * (salary_max - salary_min) end as offered_salary,
        case when i % 12 <> 0 then 'https://files.hire.example/cv/' || i || '.pdf' end as resume_url,
        i % 41 as years_experience
      from range(1, 151) r(i)
    requests:
      - text: A candidate email can apply to each job only once.
        kind: unique
        counterexamples: select count(*) from (select candidate_email, job_id from job_applications group by all having count(*) > 1)
        plant: update job_applications set candidate_email = 'cand1@inbox.example' where application_id = 60013
      - text: Candidate email must be a valid email.
        kind: format
        counterexamples: select count(*) from job_applications where candidate_email not like '%_@_%._%'
        plant: update job_applications set candidate_email = 'cand2@' where application_id = 60002
      - text: every rejected application should have a rejection reason
        kind: conditional
        counterexamples: select count(*) from job_applications where stage = 'rejected' and rejection_reason is null
        plant: update job_applications set rejection_reason = null where application_id = 60004
      - text: Referrer name must be blank when source isn't referral.
        kind: conditional
        counterexamples: select count(*) from job_applications where source <> 'referral' and referrer_name is not null
        plant: update job_applications set referrer_name = 'Jo Park' where application_id = 60003
      - text: Minimum salary cannot be greater than maximum salary.
        kind: order
        counterexamples: select count(*) from job_applications where salary_min > salary_max
        plant: update job_applications set salary_min = salary_max + 1 where application_id = 60007
      - text: the offered salary has to fall between salary_min and salary_max
        kind: order
        counterexamples: select count(*) from job_applications where offered_salary not between salary_min and salary_max
        plant: update job_applications set offered_salary = salary_max + 500 where application_id = 60015
      - text: Interview scores are on a 1-4 scale.
        kind: range
        counterexamples: select count(*) from job_applications where interview_score not between 1 and 4
        plant: update job_applications set interview_score = 5 where application_id = 60006
      - text: Stage should be limited to screening / interview / hired / rejected.
        kind: one_of
        counterexamples: select count(*) from job_applications where stage not in ('screening', 'interview', 'hired', 'rejected')
        plant: update job_applications set stage = 'on_hold' where application_id = 60001
      - text: resume urls need to end in .pdf
        kind: format
        counterexamples: select count(*) from job_applications where resume_url not like '%.pdf'
        plant: update job_applications set resume_url = 'https://files.hire.example/cv/8.docx' where application_id = 60008
      - text: It's OK for some resume URLs to be missing, but not more than 10%.
        kind: tolerance
        counterexamples: select (avg((resume_url is null)::int) > 0.1)::int from job_applications
        plant: update job_applications set resume_url = null where application_id in (60001, 60002, 60003, 60004)
      - text: Applications must always have a job id.
        kind: required
        counterexamples: select count(*) from job_applications where job_id is null
        plant: update job_applications set job_id = null where application_id = 60009
      - text: Flag anyone with over 40 years of experience.
        kind: range
        counterexamples: select count(*) from job_applications where years_experience > 40
        plant: update job_applications set years_experience = 41 where application_id = 60010
      - text: applied_at must be in the past
        kind: not_future
        counterexamples: select count(*) from job_applications where applied_at > now()::timestamp
        plant: update job_applications set applied_at = timestamp '2089-02-05 09:00:00' where application_id = 60011
      - text: source should not be left empty
        kind: required
        counterexamples: select count(*) from job_applications where source is null or source = ''
        plant: update job_applications set source = null where application_id = 60014
      - text: Phone numbers need a country code.
        kind: unclear
      - text: salary must be competitive
        kind: unclear
  - name: dim_venues
    sql: |
      select
        10 + i as venue_id,
        ['Royal', 'Corn', 'Union', 'Harbour', 'Park', 'Empire'][1 + i % 6] || ' ' || ['Hall', 'Exchange', 'Arena', 'Theatre', 'Rooms', 'Dome', 'Club'][1 + i % 7] as venue_name,
        case when i > 42 then 'Cardiff' else ['Leeds', 'Bristol', 'Glasgow', 'York', 'Belfast'][1 + i % 5] end as city,
        i % 8 * 250 as seated_capacity,
        50 + (i - 1) % 5 * 600 as standing_capacity,
        seated_capacity + standing_capacity as total_capacity,
        ['N', 'N', 'Y'][1 + i % 3] as is_outdoor,
        'Europe/London' as timezone,
        'PL/' || (2010 + i % 14) || '/' || lpad(i::varchar, 3, '0') as licence_number,
        make_date(2010 + i % 14, 4, 1) as licence_issued,
        make_date(2031 + i % 5, 3, 31) as licence_expires,
        null::varchar as legacy_code
      from range(1, 49) r(i)
    requests:
      - text: Venue names should be unique within a city.
        kind: unique
        counterexamples: select count(*) from (select venue_name, city from dim_venues group by all having count(*) > 1)
        plant: update dim_venues set venue_name = 'Corn Exchange' where venue_id = 16
      - text: Total capacity is the sum of seated and standing capacity.
        kind: formula
        counterexamples: select count(*) from dim_venues where total_capacity <> seated_capacity + standing_capacity
        plant: update dim_venues set total_capacity = total_capacity + 10 where venue_id = 12
      - text: is_outdoor takes Y or N, nothing else
        kind: one_of
        counterexamples: select count(*) from dim_venues where is_outdoor not in ('Y', 'N')
        plant: update dim_venues set is_outdoor = 'y' where venue_id = 15
      - text: All venues should have timezone Europe/London
        kind: constant
        counterexamples: select count(*) from dim_venues where timezone <> 'Europe/London'
        plant: update dim_venues set timezone = 'UTC' where venue_id = 13
      - text: The legacy code is retired and should stay empty.
        kind: always_null
        counterexamples: select count(*) from dim_venues where legacy_code is not null
        plant: update dim_venues set legacy_code = 'V04' where venue_id = 14
      - text: licence issued has to be earlier than licence expires
        kind: order
        counterexamples: select count(*) from dim_venues where licence_issued >= licence_expires
        plant: update dim_venues set licence_expires = licence_issued - 1 where venue_id = 17
      - text: Find venues where the city is missing.
        kind: required
        counterexamples: select count(*) from dim_venues where city is null
        plant: update dim_venues set city = null where venue_id = 18
      - text: Total capacity of 50 or more.
        kind: range
        counterexamples: select count(*) from dim_venues where total_capacity < 50
        plant: update dim_venues set total_capacity = 49, standing_capacity = 49 where venue_id = 26
      - text: Licence numbers shouldn't contain spaces.
        kind: format
        counterexamples: select count(*) from dim_venues where licence_number like '% %'
        plant: update dim_venues set licence_number = 'PL/2019/ 009' where venue_id = 19
      - text: licence number is unique and never null
        kind: unique
        counterexamples: select count(*) - count(distinct licence_number) from dim_venues
        plant: update dim_venues set licence_number = 'PL/2020/010' where venue_id = 21
      - text: There should be exactly 48 venues.
        kind: row_count
        counterexamples: select (count(*) <> 48)::int from dim_venues
        plant: delete from dim_venues where venue_id = 58
      - text: Seated capacity may be 0 but not negative.
        kind: sign
        counterexamples: select count(*) from dim_venues where seated_capacity < 0
        plant: update dim_venues set seated_capacity = -1, total_capacity = standing_capacity - 1 where venue_id = 34
      - text: venue_name is a required field
        kind: required
        counterexamples: select count(*) from dim_venues where venue_name is null
        plant: update dim_venues set venue_name = null where venue_id = 22
      - text: Capacity should match what the fire department approved.
        kind: unclear
      - text: clean up the venue names
        kind: unclear
  - name: fct_ticket_sales
    sql: |
      select
        400000 + i as ticket_id,
        (500000000000 + i * 7717)::varchar as barcode,
        11 + (i - 1) // 25 as venue_id,
        date '2024-10-01' + ((i - 1) // 25 * 3)::int as event_date,
        case when i % 5 <> 0 then 'A' || (1 + (i - 1) % 25) end as seat_number,
        case when i % 20 = 0 then 'comp' else ['adult', 'adult', 'child', 'concession'][1 + i % 4] end as ticket_type,
        (case ticket_type when 'comp' then 0 when 'adult' then 40 + i % 6 * 10 else 20 end)::decimal(7,2) as face_value,
        (face_value * 0.1)::decimal(7,2) as booking_fee,
        i % 6 * 10 as discount_pct,
        (face_value * (100 - discount_pct) / 100 + booking_fee)::decimal(7,2) as amount_paid,
        event_date - (i % 50)::int as purchase_date,
        i % 18 = 0 as refunded,
        case when refunded then amount_paid - i % 4 end as refund_amount,
        now()::timestamp - to_minutes(45 + i) as etl_loaded_at
      from range(1, 201) r(i)
    requests:
      - text: No tickets for venues that aren't in dim_venues.
        kind: reference
        counterexamples: select count(*) from fct_ticket_sales where venue_id not in (select venue_id from dim_venues)
        plant: update fct_ticket_sales set venue_id = 3 where ticket_id = 400001
      - text: Two tickets can never share a barcode.
        kind: unique
        counterexamples: select count(*) from (select barcode from fct_ticket_sales where barcode is not null group by all having count(*) > 1)
        plant: update fct_ticket_sales set barcode = '500000007717' where ticket_id = 400002
      - text: the combination of venue, event date and seat number is unique when there is a seat number
        kind: unique
        counterexamples: select count(*) from (select 1 from fct_ticket_sales where seat_number is not null group by venue_id, event_date, seat_number having count(*) > 1)
        plant: update fct_ticket_sales set seat_number = 'A3' where ticket_id = 400004
      - text: Comp tickets have a face value of zero.
        kind: conditional
        counterexamples: select count(*) from fct_ticket_sales where ticket_type = 'comp' and face_value <> 0
        plant: update fct_ticket_sales set face_value = 20 where ticket_id = 400020
      - text: booking fee is 10% of face value
        kind: formula
        counterexamples: select count(*) from fct_ticket_sales where abs(booking_fee - face_value * 0.1) > 0.005
        plant: update fct_ticket_sales set booking_fee = booking_fee + 1 where ticket_id = 400005
      - text: Discounts can't exceed 50%.
        kind: range
        counterexamples: select count(*) from fct_ticket_sales where discount_pct > 50
        plant: update fct_ticket_sales set discount_pct = 51 where ticket_id = 400011
      - text: Tickets must be purchased no later than the event date.
        kind: order
        counterexamples: select count(*) from fct_ticket_sales where purchase_date > event_date
        plant: update fct_ticket_sales set purchase_date = event_date + 1 where ticket_id = 400006
      - text: Make sure refund amount isn't more than amount paid.
        kind: order
        counterexamples: select count(*) from fct_ticket_sales where refund_amount > amount_paid
        plant: update fct_ticket_sales set refund_amount = amount_paid + 1 where ticket_id = 400018
      - text: refund_amount is only filled in when refunded is true
        kind: conditional
        counterexamples: select count(*) from fct_ticket_sales where not refunded and refund_amount is not null
        plant: update fct_ticket_sales set refund_amount = 5 where ticket_id = 400007
      - text: New data should land every day, going by etl_loaded_at.
        kind: freshness
        counterexamples: select (max(etl_loaded_at) < now()::timestamp - interval 1 day)::int from fct_ticket_sales
        plant: update fct_ticket_sales set etl_loaded_at = etl_loaded_at - interval 3 day
      - text: Accepted values for ticket type are adult, child, concession and comp.
        kind: one_of
        counterexamples: select count(*) from fct_ticket_sales where ticket_type not in ('adult', 'child', 'concession', 'comp')
        plant: update fct_ticket_sales set ticket_type = 'vip' where ticket_id = 400008
      - text: amount_paid >= 0
        kind: sign
        counterexamples: select count(*) from fct_ticket_sales where amount_paid < 0
        plant: update fct_ticket_sales set amount_paid = -1 where ticket_id = 400040
      - text: Barcode length must be 12.
        kind: format
        counterexamples: select count(*) from fct_ticket_sales where length(barcode) <> 12
        plant: update fct_ticket_sales set barcode = barcode || '0' where ticket_id = 400009
      - text: all tickets have an event date
        kind: required
        counterexamples: select count(*) from fct_ticket_sales where event_date is null
        plant: update fct_ticket_sales set event_date = null where ticket_id = 400010
      - text: venue_id references dim_venues.venue_id
        kind: reference
        counterexamples: select count(*) from fct_ticket_sales where venue_id not in (select venue_id from dim_venues)
        plant: update fct_ticket_sales set venue_id = 99 where ticket_id = 400015
      - text: Sales should be about the same as usual.
        kind: unclear
